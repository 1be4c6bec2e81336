#include "common/flow/bag.h"

#include "common/base/codec.h"

#include <stdlib.h>

/* Four to a lease, so that a lease survives two that come late. */
enum { BEATS_PER_LEASE = 4 };

struct Taker {
    Crew *crew;
    Link link;
    uint64_t *taken; /* from each giver */
    ARRAY(Ticket) held;
    Random drops;
    double last_beat;
};

static void send_with_trailer(Taker *taker, int giver, Parcel *parcel, TakerTrailer trailer) {
    buffer_append(&parcel->bytes, &trailer, sizeof trailer);
    transport_send(taker->crew->transport, giver, taker->link.answers, parcel);
}

static bool beat(void *context) {
    Taker *taker = context;
    Crew *crew = taker->crew;
    if (crew->now - taker->last_beat < crew->lease / BEATS_PER_LEASE)
        return true;
    taker->last_beat = crew->now;
    Ranks givers = taker->link.givers;
    for (int giver = givers.first; ranks_hold(givers, giver); giver++) {
        if (transport_is_clogged(crew->transport, giver))
            continue;
        Parcel *parcel = parcel_create();
        for (size_t at = 0; at < taker->held.count; at++)
            if (taker->held.items[at].giver == giver)
                put_number(&parcel->bytes, taker->held.items[at].number);
        send_with_trailer(taker, giver, parcel,
                          (TakerTrailer){true, taker->taken[giver - givers.first]});
    }
    return true;
}

Taker *taker_create(Crew *crew, const Link *link) {
    Taker *taker = NEW(Taker);
    taker->crew = crew;
    taker->link = *link;
    taker->taken = memory_zeroed((size_t)link->givers.count, sizeof *taker->taken);
    taker->drops.state = link->drop_seed ^ (uint64_t)crew->rank << 32 ^ (uint64_t)link->tasks << 56;
    taker->last_beat = crew->now;
    if (link->leased)
        crew_add_listener(crew, (Pulse){beat, taker});
    return taker;
}

void taker_free(Taker *taker) {
    crew_remove_listener(taker->crew, taker);
    free(taker->held.items);
    free(taker->taken);
    free(taker);
}

Parcel *taker_next(Taker *taker, Ticket *ticket) {
    const Link *link = &taker->link;
    for (Message task; transport_receive(taker->crew->transport, link->tasks, ANY_RANK, &task);) {
        *ticket = (Ticket){task.source, taker->taken[task.source - link->givers.first]++};
        if (!link->leased || random_share(&taker->drops) >= link->drop_share) {
            ARRAY_PUSH(taker->held, *ticket);
            return task.parcel;
        }
        parcel_release(task.parcel);
    }
    return NULL;
}

void taker_answer(Taker *taker, Ticket ticket, Parcel *content) {
    Ticket *held = taker->held.items;
    for (size_t at = 0; at < taker->held.count; at++)
        if (held[at].giver == ticket.giver && held[at].number == ticket.number)
            held[at] = held[--taker->held.count];
    send_with_trailer(taker, ticket.giver, content ? content : parcel_create(),
                      (TakerTrailer){false, ticket.number});
}
