/* The textbook worker: it reads and profiles the documents that the manager names or sends, and
 * answers with their rows. */
#include "stages/stage.h"

#include "common/corpus/read_ahead.h"
#include "common/result/stored.h"

#include <stdlib.h>

/* A worker's batch goes nowhere, so it is profiled while it is still in the cache. */
enum { WORKER_BATCH = 128 << 10 };

typedef struct {
    Stage stage;
    const Pass *pass;
    Taker *manager;
    Stored stored;
    Packer *packer;
    ReadAhead ahead;
    Mill *mill;
    Buffer batch;
} Worker;

static void profile_batch(Worker *worker, Span batch, Buffer *records) {
    Totals totals = mill_batch(worker->mill, batch, records);
    worker->pass->crew->gauges[GAUGE_DOCUMENTS] += totals.rows;
    worker->pass->crew->gauges[GAUGE_TEXT_BYTES] += totals.bytes;
}

static void profile_files(Worker *worker, Span names, Buffer *records) {
    Crew *crew = worker->pass->crew;
    read_ahead(&worker->ahead, names, crew_pulse(crew));
    bool in_file = false;
    for (Cursor in = {names, false}; (in_file || in.rest.size) && !crew->stopped;) {
        if (!in_file) {
            Found found = found_decode(&in);
            packer_start(worker->packer, &found);
        }
        in_file = packer_add(worker->packer);
        bool last = !in_file && in.rest.size == 0;
        if (last || packer_bytes(worker->packer) >= WORKER_BATCH) {
            packer_take(worker->packer, &worker->batch, 0);
            profile_batch(worker, buffer_span(&worker->batch), records);
            if (!last)
                crew_tick(crew);
        }
    }
}

static StageState step(Stage *stage) {
    Worker *worker = (Worker *)stage;
    Ticket ticket;
    Parcel *assignment = taker_next(worker->manager, &ticket);
    if (!assignment)
        return STAGE_STARVED;
    Span content = {assignment->bytes.data, assignment->bytes.size - 1};
    Parcel *records = parcel_create();
    if (content.data[content.size] == ASSIGNED_BATCH)
        profile_batch(worker, content, &records->bytes);
    else
        profile_files(worker, content, &records->bytes);
    parcel_release(assignment);
    if (worker->pass->crew->stopped)
        parcel_release(records);
    else
        taker_answer(worker->manager, ticket, records);
    return STAGE_MOVED;
}

static void close_worker(Stage *stage) {
    Worker *worker = (Worker *)stage;
    taker_free(worker->manager);
    packer_free(worker->packer);
    mill_free(worker->mill);
    file_abandon(&worker->stored.file);
    buffer_free(&worker->batch);
    free(worker);
}

Stage *worker_open(const Pass *pass) {
    Worker *worker = NEW(Worker);
    Link link = assignments_link(pass);
    Pulse pulse = crew_pulse(pass->crew);
    *worker = (Worker){
        {step, close_worker},
        pass,
        taker_create(pass->crew, &link),
        .mill = mill_create(pass->extraction, pass->profiling, pass->labelling, pass->run, pulse)};
    Recall recall = stored_open(&worker->stored, pass->journals->work, pass->run);
    worker->packer = packer_create(pass->corpus, recall, pulse);
    return &worker->stage;
}
