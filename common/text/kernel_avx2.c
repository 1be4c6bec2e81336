/* The kernel for AVX2 with BMI2 and AES: Haswell, Zen and later. */
#include "common/text/kernel_shared.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt,aes")))

/* Rows of Folder.ascii, by the upper four bits of a byte. */
typedef struct {
    __m256i rows[8];
} AsciiRows;

static inline TARGET __m256i load(const void *bytes) {
    return _mm256_loadu_si256(bytes);
}

static inline TARGET uint64_t top_bits(__m256i bytes) {
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

/* A shuffle gives zero for a negative index, so subtracting 16 again and again lets a byte see
 * the rows up to its own. Each row is stored as its difference from the one before. */
static inline TARGET uint64_t fold_ascii(const void *tables, const uint8_t *in, uint8_t *out) {
    const AsciiRows *ascii = tables;
    uint64_t high = 0;
    for (size_t at = 0; at < CHUNK; at += 32) {
        __m256i bytes = load(in + at), folded = _mm256_setzero_si256();
        high |= top_bits(bytes) << at;
        for (size_t row = 0; row < 8; row++) {
            folded = _mm256_xor_si256(folded, _mm256_shuffle_epi8(ascii->rows[row], bytes));
            bytes = _mm256_subs_epi8(bytes, _mm256_set1_epi8(16));
        }
        _mm256_storeu_si256((void *)(out + at), folded);
    }
    return high;
}

static TARGET void fold(Folder *folder, const uint8_t *stop) {
    AsciiRows ascii;
    __m256i before = _mm256_setzero_si256();
    for (size_t row = 0; row < 8; row++) {
        __m256i own =
            _mm256_broadcastsi128_si256(_mm_loadu_si128((void *)&folder->ascii[16 * row]));
        ascii.rows[row] = _mm256_xor_si256(own, before);
        before = own;
    }
    fold_chunks(folder, stop, fold_ascii, &ascii);
}

static inline TARGET ByteKinds kinds_of(const uint8_t *stream) {
    ByteKinds kinds = {0};
    for (size_t at = 0; at < CHUNK; at += 32) {
        __m256i bytes = load(stream + at);
        kinds.word |= top_bits(_mm256_adds_epu8(bytes, _mm256_set1_epi8(128 - STREAM_WORD))) << at;
        kinds.hard |= top_bits(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(STREAM_HARD))) << at;
        kinds.apostrophe |= top_bits(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(STREAM_APOSTROPHE)))
                            << at;
    }
    return kinds;
}

static inline TARGET uint64_t list_some(uint64_t bits, uint32_t base, uint32_t *out, size_t count) {
    for (size_t at = 0; at < count; at++, bits = _blsr_u64(bits)) {
        out[at] = base + (uint32_t)_tzcnt_u64(bits);
        __asm__("" ::: "memory"); /* packing these stores into a vector is slower */
    }
    return bits;
}

/* 64 bytes of prose seldom hold more than 12 words. */
static inline TARGET void list_bits(uint64_t bits, uint32_t base, uint32_t *out) {
    if ((bits = list_some(bits, base, out, 12)) && (bits = list_some(bits, base, out + 12, 8)))
        list_some(bits, base, out + 20, 12);
}

static inline TARGET void list_flags(uint64_t flags, uint64_t bits, uint8_t *out) {
    const long long each = 0x0101010101010101;
    __m256i packed = _mm256_set1_epi32((int)_pext_u64(flags, bits));
    __m256i spread = _mm256_shuffle_epi8(packed, _mm256_set_epi64x(3 * each, 2 * each, each, 0));
    __m256i own = _mm256_and_si256(spread, _mm256_set1_epi64x((long long)0x8040201008040201u));
    _mm256_storeu_si256((void *)out, _mm256_min_epu8(own, _mm256_set1_epi8(1)));
}

static TARGET size_t split(Splitter *splitter, const uint8_t *stream, size_t size) {
    return split_chunks(splitter, stream, size, kinds_of, list_bits, list_flags);
}

static inline TARGET __m256i key_at(const WordBlock *words, size_t at) {
    return _mm256_and_si256(load(words->folded + words->starts[at]),
                            load(key_mask(words->sizes[at])));
}

static TARGET size_t probe(const CacheSlot *slots, const WordBlock *block, uint32_t *places,
                           uint32_t *values, uint32_t *missed) {
    const WordBlock words = *block;
    size_t misses = 0;
    for (size_t at = 0; at < words.count; at++) {
        __m256i key = key_at(&words, at);
        /* After two rounds of AES every byte has reached the first four. */
        __m128i low = _mm256_castsi256_si128(key);
        __m128i hash = _mm_aesenc_si128(_mm256_extracti128_si256(key, 1), low);
        hash = _mm_aesenc_si128(_mm_aesenc_si128(hash, low), low);
        uint32_t place = (uint32_t)_mm_cvtsi128_si32(hash) % CACHE_SLOTS;
        uint64_t same = top_bits(_mm256_cmpeq_epi8(key, load(&slots[place])));
        places[at] = place;
        values[at] = slots[place].value;
        missed[misses] = (uint32_t)at;
        misses += (~same & first_bits(KEY_SIZE)) != 0;
    }
    return misses;
}

static TARGET size_t select_values(const uint32_t *values, size_t count, uint32_t flag,
                                   uint32_t *selected) {
    return select_each(values, count, flag, selected);
}

static TARGET void order(const NumberSet *set, const uint32_t *numbers, size_t count,
                         uint32_t *sorted) {
    order_by_rank(set, numbers, count, sorted);
}

const KernelOps AVX2_OPS = {fold, split, probe, select_values, order};
#endif
