/* Makes a record of each batch and sends it to a writer. It answers the reader only when the
 * writer has answered, and names the batch in its heartbeats until then, so a slow writer does
 * not make it look dead. */
#include "stages/stage.h"

#include <stdlib.h>

typedef struct {
    Stage stage;
    const Pass *pass;
    Taker *readers;
    Bag *writers;
    Mill *mill;
} Profiler;

static bool profile_batch(Profiler *profiler) {
    Crew *crew = profiler->pass->crew;
    Ticket ticket;
    Parcel *batch = taker_next(profiler->readers, &ticket);
    if (!batch)
        return false;
    Parcel *record = parcel_create();
    buffer_reserve(&record->bytes, LESSER(batch->bytes.size, profiler->pass->batch_size) / 4);
    Totals totals = mill_batch(profiler->mill, buffer_span(&batch->bytes), &record->bytes);
    parcel_release(batch);
    if (crew->stopped) {
        parcel_release(record);
        return false;
    }
    crew->gauges[GAUGE_DOCUMENTS] += totals.rows;
    crew->gauges[GAUGE_TEXT_BYTES] += totals.bytes;
    Ticket *kept = NEW(Ticket);
    *kept = ticket;
    bag_add(profiler->writers, record, 1, kept);
    return true;
}

static StageState step(Stage *stage) {
    Profiler *profiler = (Profiler *)stage;
    bool moved = false;
    for (Answer answer; bag_next_answer(profiler->writers, &answer); moved = true) {
        taker_answer(profiler->readers, *(Ticket *)answer.context, NULL);
        free(answer.context);
        parcel_release(answer.parcel);
    }
    bool blocked = bag_waiting_bytes(profiler->writers) > 0;
    moved |= !blocked && profile_batch(profiler);
    profiler->pass->crew->window_fill = bag_fill(profiler->writers);
    return moved ? STAGE_MOVED : blocked ? STAGE_BLOCKED : STAGE_STARVED;
}

static void close_profiler(Stage *stage) {
    Profiler *profiler = (Profiler *)stage;
    bag_free(profiler->writers, free);
    taker_free(profiler->readers);
    mill_free(profiler->mill);
    free(profiler);
}

Stage *profiler_open(const Pass *pass) {
    Profiler *profiler = NEW(Profiler);
    Link from = batches_link(pass), to = rows_link(pass);
    *profiler = (Profiler){{step, close_profiler},
                           pass,
                           taker_create(pass->crew, &from),
                           bag_create(pass->crew, &to),
                           mill_create(pass->extraction, pass->profiling, pass->labelling,
                                       pass->run, crew_pulse(pass->crew))};
    return &profiler->stage;
}
