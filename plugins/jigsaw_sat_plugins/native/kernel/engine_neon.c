/* The primitives of probing.h, for 64-bit ARM processors. All of them have NEON. */
#include "kernel.h"

#ifdef FOR_ARM
#include <arm_neon.h>

#define VECTORS
#define PRIMITIVE static inline
#define PROBER NEON_PROBER

typedef uint8x16_t Bytes;

PRIMITIVE Bytes load(const void *bytes) { return vld1q_u8(bytes); }

PRIMITIVE Bytes fetch_of_8(const void *bytes, Bytes places) {
  return vqtbl1q_u8(vcombine_u8(vld1_u8(bytes), vdup_n_u8(0)), places);
}

PRIMITIVE Bytes fetch_of_16(const u8 *bytes, Bytes places) {
  return vqtbl1q_u8(load(bytes), places);
}

PRIMITIVE Bytes fetch_of_32(const u8 *bytes, Bytes places) {
  return vqtbl2q_u8(vld1q_u8_x2(bytes), places);
}

PRIMITIVE Bytes masked(Bytes bytes, Bytes masks) { return vandq_u8(bytes, masks); }
PRIMITIVE Bytes lesser(Bytes one, Bytes other) { return vminq_u8(one, other); }

/* NEON can't gather a bit from each byte. So each gets its own bit, and each half is summed. */
PRIMITIVE u32 not_zero(Bytes bytes, u32 count) {
  const Bytes own = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201u));
  const Bytes bits = vandq_u8(vtstq_u8(bytes, bytes), own);
  const u32 low = vaddv_u8(vget_low_u8(bits)), high = vaddv_u8(vget_high_u8(bits));
  return (low | high << 8) & ((1u << count) - 1);
}

PRIMITIVE void store_four_sums(u64 *sums, u64 first, const u8 *bytes) {
  const uint32x4_t wide = vmovl_u16(vget_low_u16(vmovl_u8(vld1_u8(bytes))));
  vst1q_u64(sums, vaddw_u32(vdupq_n_u64(first), vget_low_u32(wide)));
  vst1q_u64(sums + 2, vaddw_high_u32(vdupq_n_u64(first), wide));
}

#include "probing.h"
#endif
