/* SplitMix64: seeded numbers that are the same on every machine. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15u;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return z ^ (z >> 31);
}

static inline uint64_t random_below(Random *random, uint64_t limit) {
    return random_next(random) % limit;
}

/* In [0, 1). */
static inline double random_share(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}
