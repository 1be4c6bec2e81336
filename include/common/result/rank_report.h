/* What each rank tells the chief at the end of a pass. */
#pragma once

#include "common/base/tally.h"
#include "common/flow/crew.h"

typedef struct {
    bool arrived; /* else the rank was frozen, and the rest is zeros */
    double seconds[ACTIVITY_COUNT];
    double cpu_seconds;
    uint64_t peak_bytes;
    uint64_t reissued, files_found;
    Tally passed_over;
    /* Only where they were asked for. */
    Timeline *timeline;
    StepCost *steps;
    size_t step_count;
} RankReport;

/* Adds the times and the memory, and sends the report. */
void report_send(Crew *crew, const RankReport *report, bool with_timeline);

/* On the chief, after its own report_send(): one for each rank, or NULL if the job has stopped.
 * Of the `expendable` ranks, one that is slow to answer is left out. */
RankReport *reports_gather(Crew *crew, Ranks expendable);
void reports_free(RankReport *reports, int count);
