#include "common/result/rank_report.h"

#include <stdlib.h>
#include <sys/resource.h>

static const double EXPENDABLE_SECONDS = 2.0;

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

void report_send(Crew *crew, const RankReport *report, bool with_timeline) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    crew_worked(crew);
    Parcel *parcel = parcel_create();
    Buffer *out = &parcel->bytes;
    buffer_append(out, crew->timeline.seconds, sizeof crew->timeline.seconds);
    put_double(out, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    put_number(out, (uint64_t)usage.ru_maxrss * 1024);
    put_number(out, report->reissued);
    put_number(out, report->files_found);
    put_span(out, (Span){(const char *)&crew->timeline, with_timeline ? sizeof(Timeline) : 0});
    put_span(out, (Span){(const char *)crew->steps.items,
                         with_timeline ? crew->steps.count * sizeof(StepCost) : 0});
    tally_encode(&report->passed_over, out);
    transport_send(crew->transport, CHIEF, CHANNEL_REPORTS, parcel);
}

static void *copy_of(Span bytes) {
    return bytes.size ? memcpy(memory_resize(NULL, bytes.size, 1), bytes.data, bytes.size) : NULL;
}

static void decode(RankReport *report, Span encoded) {
    Cursor in = {encoded, false};
    report->arrived = true;
    get_raw(&in, report->seconds, sizeof report->seconds);
    report->cpu_seconds = get_double(&in);
    report->peak_bytes = get_number(&in);
    report->reissued = get_number(&in);
    report->files_found = get_number(&in);
    report->timeline = copy_of(get_span(&in));
    Span steps = get_span(&in);
    report->steps = copy_of(steps);
    report->step_count = steps.size / sizeof(StepCost);
    tally_add_encoded(&report->passed_over, in.rest);
}

RankReport *reports_gather(Crew *crew, Ranks expendable) {
    RankReport *reports = memory_zeroed((size_t)crew->size, sizeof *reports);
    int missing = crew->size, needed = crew->size - expendable.count;
    double deadline = crew->awake + EXPENDABLE_SECONDS;
    while (crew_tick(crew)) {
        for (Message message;
             transport_receive(crew->transport, CHANNEL_REPORTS, ANY_RANK, &message);) {
            decode(&reports[message.source], buffer_span(&message.parcel->bytes));
            missing--;
            needed -= !ranks_hold(expendable, message.source);
            parcel_release(message.parcel);
        }
        if (missing == 0 || (needed == 0 && crew->awake > deadline))
            return reports;
        crew_rest(crew, ACTIVITY_STARVED);
    }
    reports_free(reports, crew->size);
    return NULL;
}

void reports_free(RankReport *reports, int count) {
    for (int rank = 0; reports && rank < count; rank++) {
        free(reports[rank].timeline);
        free(reports[rank].steps);
    }
    free(reports);
}
