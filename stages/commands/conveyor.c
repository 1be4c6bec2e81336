#include "stages/commands/conveyor.h"

enum { MOST_STAGES = 4 };

/* Later stages come first, so that a rank with several passes work on before it takes more. */
static size_t open_stages(const Pass *pass, Stage **stages) {
    const Split *split = &pass->split;
    int rank = pass->crew->rank;
    size_t count = 0;
    if (split->schedule == SCHEDULE_MANAGER_WORKER) {
        stages[count++] = rank == CHIEF ? manager_open(pass) : worker_open(pass);
        return count;
    }
    if (ranks_hold(split->writers, rank))
        stages[count++] = writer_open(pass);
    if (ranks_hold(split->profilers, rank))
        stages[count++] = profiler_open(pass);
    if (ranks_hold(split->readers, rank))
        stages[count++] = reader_open(pass);
    if (ranks_hold(split->scanners, rank))
        stages[count++] = scanner_open(pass);
    return count;
}

/* With leases, one live rank is enough for a stage whose work can be done again. */
static void watch_stages(const Pass *pass) {
    const Split *split = &pass->split;
    bool each = !pass->leased, managed = split->schedule == SCHEDULE_MANAGER_WORKER;
    Need needs[] = {{"scanner rank", split->scanners, true},
                    {"writer rank", split->writers, true},
                    {"reader rank", split->readers, each},
                    {managed ? "worker rank" : "profiler rank", split->profilers, each}};
    crew_need(pass->crew, needs, COUNT_OF(needs));
}

static bool is_told_to_finish(Crew *crew) {
    Message message;
    if (!transport_receive(crew->transport, CHANNEL_FINISH, CHIEF, &message))
        return false;
    parcel_release(message.parcel);
    return true;
}

bool conveyor_run(const Pass *pass) {
    Crew *crew = pass->crew;
    watch_stages(pass);
    Stage *stages[MOST_STAGES];
    size_t count = open_stages(pass, stages);
    while (crew_tick(crew) && !is_told_to_finish(crew)) {
        StageState state = STAGE_STARVED;
        for (size_t at = 0; at < count && !crew->stopped; at++) {
            StageState own = stages[at]->step(stages[at]);
            state = GREATER(state, own);
        }
        for (int rank = 0; state == STAGE_FINISHED && !crew->stopped && rank < crew->size; rank++)
            transport_send(crew->transport, rank, CHANNEL_FINISH, parcel_create());
        if (state >= STAGE_MOVED)
            crew_worked(crew);
        else
            crew_rest(crew, state == STAGE_BLOCKED ? ACTIVITY_BLOCKED : ACTIVITY_STARVED);
    }
    for (size_t at = 0; at < count; at++)
        stages[at]->close(stages[at]);
    crew->window_fill = 0;
    if (pass->leased)
        crew_need(crew,
                  (Need[]){{"scanner rank", pass->split.scanners, true},
                           {"writer rank", pass->split.writers, true}},
                  2);
    return !crew->stopped;
}
