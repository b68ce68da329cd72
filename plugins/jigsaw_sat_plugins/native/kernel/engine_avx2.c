/* The primitives of probing.h, for x86 processors with AVX2. */
#include "kernel.h"

#ifdef FOR_X86
#include <immintrin.h>

#define VECTORS __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define PRIMITIVE VECTORS static inline
#define PROBER AVX2_PROBER

typedef __m128i Bytes;

PRIMITIVE Bytes load(const void *bytes) { return _mm_loadu_si128(bytes); }

PRIMITIVE Bytes fetch_of_8(const void *bytes, Bytes places) {
  return _mm_shuffle_epi8(_mm_loadl_epi64(bytes), places);
}

PRIMITIVE Bytes fetch_of_16(const u8 *bytes, Bytes places) {
  return _mm_shuffle_epi8(load(bytes), places);
}

/* The blend goes by each byte's top bit, so the bit for 16 is shifted there. */
PRIMITIVE Bytes fetch_of_32(const u8 *bytes, Bytes places) {
  return _mm_blendv_epi8(fetch_of_16(bytes, places), fetch_of_16(bytes + 16, places),
                         _mm_slli_epi16(places, 3));
}

PRIMITIVE Bytes masked(Bytes bytes, Bytes masks) { return _mm_and_si128(bytes, masks); }
PRIMITIVE Bytes lesser(Bytes one, Bytes other) { return _mm_min_epu8(one, other); }

PRIMITIVE u32 not_zero(Bytes bytes, u32 count) {
  return _bzhi_u32(~(u32)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())), count);
}

PRIMITIVE void store_four_sums(u64 *sums, u64 first, const u8 *bytes) {
  const __m256i wide = _mm256_cvtepu8_epi64(_mm_loadl_epi64((const void *)bytes));
  _mm256_storeu_si256((void *)sums, _mm256_add_epi64(wide, _mm256_set1_epi64x((long long)first)));
}

#include "probing.h"
#endif
