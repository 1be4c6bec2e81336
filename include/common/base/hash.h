/* XXH3, inlined: checksums, fingerprints and hash partitions. Its values are part of the
 * journal and model formats. */
#pragma once

#include "common/base/span.h"

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static inline uint64_t hash_span(Span bytes, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}
