/* The kernel for AVX-512 with VBMI2: Ice Lake, Zen 4 and later. */
#include "common/text/kernel_shared.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET                                                                                     \
    __attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt,"      \
                          "aes")))

typedef struct {
    __m512i low, high;
} AsciiHalves;

static inline TARGET __m512i byte_places(void) {
    return _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928,
                            0x2726252423222120, 0x1f1e1d1c1b1a1918, 0x1716151413121110,
                            0x0f0e0d0c0b0a0908, 0x0706050403020100);
}

static inline TARGET uint64_t fold_ascii(const void *tables, const uint8_t *in, uint8_t *out) {
    const AsciiHalves *ascii = tables;
    __m512i bytes = _mm512_loadu_si512(in);
    _mm512_storeu_si512(out, _mm512_permutex2var_epi8(ascii->low, bytes, ascii->high));
    return _mm512_movepi8_mask(bytes);
}

static TARGET void fold(Folder *folder, const uint8_t *stop) {
    AsciiHalves ascii = {_mm512_loadu_si512(folder->ascii), _mm512_loadu_si512(folder->ascii + 64)};
    fold_chunks(folder, stop, fold_ascii, &ascii);
}

static inline TARGET ByteKinds kinds_of(const uint8_t *stream) {
    __m512i bytes = _mm512_loadu_si512(stream);
    return (ByteKinds){_mm512_cmpge_epu8_mask(bytes, _mm512_set1_epi8(STREAM_WORD)),
                       _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(STREAM_HARD)),
                       _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(STREAM_APOSTROPHE))};
}

static inline TARGET void store_places(__m128i places, uint32_t base, uint32_t *out) {
    _mm512_storeu_si512(
        out, _mm512_add_epi32(_mm512_cvtepu8_epi32(places), _mm512_set1_epi32((int)base)));
}

static inline TARGET void list_bits(uint64_t bits, uint32_t base, uint32_t *out) {
    __m512i places = _mm512_mask_compress_epi8(byte_places(), bits, byte_places());
    store_places(_mm512_castsi512_si128(places), base, out);
    if (count_bits(bits) > 16)
        store_places(_mm512_extracti32x4_epi32(places, 1), base, out + 16);
}

static inline TARGET void list_flags(uint64_t flags, uint64_t bits, uint8_t *out) {
    _mm256_storeu_si256((void *)out, _mm256_maskz_set1_epi8((__mmask32)_pext_u64(flags, bits), 1));
}

static TARGET size_t split(Splitter *splitter, const uint8_t *stream, size_t size) {
    return split_chunks(splitter, stream, size, kinds_of, list_bits, list_flags);
}

static size_t probe(const CacheSlot *slots, const WordBlock *block, uint32_t *places,
                    uint32_t *values, uint32_t *missed) {
    return AVX2_OPS.probe(slots, block, places, values, missed);
}

static TARGET size_t select_values(const uint32_t *values, size_t count, uint32_t flag,
                                   uint32_t *selected) {
    size_t kept = 0;
    for (size_t at = 0; at < count; at += 16) {
        __m512i some = _mm512_loadu_si512(values + at);
        __mmask16 wanted = _mm512_mask_test_epi32_mask((__mmask16)first_bits(count - at), some,
                                                       _mm512_set1_epi32((int)flag));
        _mm512_storeu_si512(selected + kept, _mm512_mask_compress_epi32(some, wanted, some));
        kept += count_bits(wanted);
    }
    return kept;
}

static TARGET void order(const NumberSet *set, const uint32_t *numbers, size_t count,
                         uint32_t *sorted) {
    order_by_rank(set, numbers, count, sorted);
}

const KernelOps AVX512_OPS = {fold, split, probe, select_values, order};
#endif
