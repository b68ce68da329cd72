/* The primitives of simd_lane_loops.h, for x86 processors with AVX-512 VBMI2. */
#include "../kernel.h"

#ifdef FOR_X86
#include <immintrin.h>

#define VECTORS __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,popcnt")))
#define PRIMITIVE VECTORS static inline
#define LANE_LOOPS AVX512_LANE_LOOPS

typedef __m512i Bytes;

PRIMITIVE Bytes load(const u8 *bytes) { return _mm512_loadu_si512(bytes); }
PRIMITIVE void store(u8 *bytes, Bytes values) { _mm512_storeu_si512(bytes, values); }
PRIMITIVE Bytes each(u32 byte) { return _mm512_set1_epi8((char)byte); }
PRIMITIVE Bytes add(Bytes one, Bytes other) { return _mm512_add_epi8(one, other); }
PRIMITIVE Bytes subtract(Bytes one, Bytes other) { return _mm512_sub_epi8(one, other); }
PRIMITIVE Bytes masked(Bytes bytes, Bytes masks) { return _mm512_and_si512(bytes, masks); }
PRIMITIVE Bytes pick(Bytes places, Bytes values) { return _mm512_permutexvar_epi8(places, values); }
PRIMITIVE Bytes choose(u64 lanes, Bytes yes, Bytes no) {
  return _mm512_mask_blend_epi8(lanes, no, yes);
}
PRIMITIVE Bytes packed(u64 lanes, Bytes values) {
  return _mm512_maskz_compress_epi8(lanes, values);
}
PRIMITIVE u64 equal(Bytes one, Bytes other) { return _mm512_cmpeq_epi8_mask(one, other); }
PRIMITIVE u64 greater(Bytes one, Bytes other) { return _mm512_cmpgt_epu8_mask(one, other); }
PRIMITIVE u64 overlap(Bytes one, Bytes other) { return _mm512_test_epi8_mask(one, other); }

PRIMITIVE Bytes look_up(const u8 *table, u32 entries, Bytes index) {
  const Bytes low = _mm512_permutex2var_epi8(load(table), index, load(table + 64));
  if (entries <= 128) return low;
  const Bytes high = _mm512_permutex2var_epi8(load(table + 128), index, load(table + 192));
  return choose(_mm512_movepi8_mask(index), high, low);
}

#include "simd_lane_loops.h"
#endif
