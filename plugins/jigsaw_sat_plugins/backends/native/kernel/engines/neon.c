/* The primitives of pair_table_loops.h, for 64-bit ARM processors. All of them have NEON. */
#include "../kernel.h"

#ifdef FOR_ARM
#include <arm_neon.h>

#define VECTORS
#define PRIMITIVE static inline
#define PAIR_LOOPS NEON_PAIR_LOOPS

typedef uint8x16_t Bytes;

PRIMITIVE Bytes load(const void *bytes) { return vld1q_u8(bytes); }
PRIMITIVE Bytes pick(Bytes places, Bytes values) { return vqtbl1q_u8(values, places); }
PRIMITIVE Bytes masked(Bytes bytes, Bytes masks) { return vandq_u8(bytes, masks); }
PRIMITIVE Bytes lesser(Bytes one, Bytes other) { return vminq_u8(one, other); }

/* Returns a bit for each of the first `count` bytes that is not 0. NEON can't gather a bit from
 * each byte, so each byte is given its own bit, and each half is summed. */
PRIMITIVE u32 not_zero(Bytes bytes, u32 count) {
  const Bytes own = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201u));
  const Bytes bits = vandq_u8(vtstq_u8(bytes, bytes), own);
  const u32 low = vaddv_u8(vget_low_u8(bits)), high = vaddv_u8(vget_high_u8(bits));
  return (low | high << 8) & ((1u << count) - 1);
}

#include "pair_table_loops.h"
#endif
