/* The primitives of pair_table_loops.h, for x86 processors with AVX2. */
#include "../kernel.h"

#ifdef FOR_X86
#include <immintrin.h>

#define VECTORS __attribute__((target("avx2,bmi,bmi2")))
#define PRIMITIVE VECTORS static inline
#define PAIR_LOOPS AVX2_PAIR_LOOPS

typedef __m128i Bytes;

PRIMITIVE Bytes load(const void *bytes) { return _mm_loadu_si128(bytes); }
PRIMITIVE Bytes pick(Bytes places, Bytes values) { return _mm_shuffle_epi8(values, places); }
PRIMITIVE Bytes masked(Bytes bytes, Bytes masks) { return _mm_and_si128(bytes, masks); }
PRIMITIVE Bytes lesser(Bytes one, Bytes other) { return _mm_min_epu8(one, other); }

PRIMITIVE u32 not_zero(Bytes bytes, u32 count) {
  return _bzhi_u32(~(u32)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())), count);
}

#include "pair_table_loops.h"
#endif
