/* A sweep in vector registers, for boards of up to about a hundred pieces.
 *
 * A register holds the same byte of 64 partial boards, one in each of its lanes. The tables of a
 * small board fit in registers too, so one instruction looks up a byte for all 64. A step has the
 * three parts of batch.c: list the candidates, keep those in stock, and place them. It needs
 * AVX-512 with VBMI2. On other processors sweep.c does the work, and finds the same boards. */
#include "lanes.h"

#ifdef HAS_VECTORS
#include <immintrin.h>

#define VECTORS __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,popcnt")))
#define LOAD _mm512_loadu_si512
#define STORE _mm512_storeu_si512
#define EACH(byte) _mm512_set1_epi8((char)(byte))
#define PICK _mm512_permutexvar_epi8 /* (indices, values) */
#define EQUAL _mm512_cmpeq_epi8_mask

typedef __m512i Bytes;

#define EIGHT(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
static const u8 NUMBERS[LANES] = {EIGHT(0),  EIGHT(8),  EIGHT(16), EIGHT(24),
                                  EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56)};

VECTORS static inline Bytes look_up(const u8 *table, u32 entries, Bytes index) {
  const Bytes low = _mm512_permutex2var_epi8(LOAD(table), index, LOAD(table + 64));
  if (entries <= 128) return low;
  const Bytes high = _mm512_permutex2var_epi8(LOAD(table + 128), index, LOAD(table + 192));
  return _mm512_mask_blend_epi8(_mm512_movepi8_mask(index), low, high);
}

static inline u64 first_lanes(u32 count) { return count < LANES ? ((u64)1 << count) - 1 : ~(u64)0; }

/* Appends the wanted pairs to a list of `count`, and returns its new length. */
VECTORS static inline u32 append(Pairs *list, u32 count, u64 wanted, Bytes lane, Bytes candidate) {
  STORE(list->lane + count, _mm512_maskz_compress_epi8(wanted, lane));
  STORE(list->candidate + count, _mm512_maskz_compress_epi8(wanted, candidate));
  return count + (u32)_mm_popcnt_u64(wanted);
}

/* A block is up to 64 partial boards of one level. */
typedef struct {
  const u8 *planes;
  size_t stride;
  u32 stock, end; /* the planes of the stock */
} Block;

#define PLANE(block, plane) LOAD((block).planes + (plane) * (block).stride)

VECTORS static inline u32 list_candidates(const Filter *filter, Block block, u64 alive,
                                          Pairs *list) {
  Bytes bucket = EACH(0);
  for (u32 key = 0; key < filter->keys; key++) {
    const Bytes share = PICK(PLANE(block, filter->in[key]), LOAD(filter->key[key]));
    alive &= ~EQUAL(share, EACH(NO_KEY));
    bucket = _mm512_add_epi8(bucket, share);
  }
  const Bytes start = look_up(filter->start, filter->buckets, bucket);
  const Bytes length = look_up(filter->length, filter->buckets, bucket);
  const Bytes lanes = LOAD(NUMBERS);
  u32 count = 0;
  for (u32 i = 0; i < filter->longest; i++) {
    const u64 has_more = _mm512_mask_cmpgt_epu8_mask(alive, length, EACH(i));
    count = append(list, count, has_more, lanes, _mm512_add_epi8(start, EACH(i)));
  }
  return count;
}

VECTORS static inline u32 keep_in_stock(const Filter *filter, Block block, const Pairs *list,
                                        u32 listed, Pairs *kept) {
  u32 count = 0;
  for (u32 at = 0; at < listed; at += LANES) {
    const Bytes lane = LOAD(list->lane + at), candidate = LOAD(list->candidate + at);
    const Bytes byte = look_up(filter->byte, filter->candidates, candidate);
    const Bytes mask = look_up(filter->mask, filter->candidates, candidate);
    Bytes stock = EACH(0);
    for (u32 plane = block.stock; plane < block.end; plane++)
      stock =
          _mm512_mask_permutexvar_epi8(stock, EQUAL(byte, EACH(plane)), lane, PLANE(block, plane));
    u64 wanted = _mm512_mask_test_epi8_mask(first_lanes(listed - at), stock, mask);
    if (filter->due) {
      const Packed due = *filter->due;
      const u64 is_due = EQUAL(byte, EACH(due.byte)) & EQUAL(mask, EACH(due.mask));
      const Bytes left = _mm512_and_si512(PICK(lane, PLANE(block, due.byte)), EACH(due.mask));
      wanted &= EQUAL(left, _mm512_maskz_mov_epi8(is_due, EACH(due.one)));
    }
    count = append(kept, count, wanted, lane, candidate);
  }
  return count;
}

VECTORS static inline void place(const Filter *filter, const Slots *slots, Block block,
                                 const Pairs *kept, u32 count, u8 *children, size_t stride) {
  const u32 passed = filter->passed, opened = filter->opened, candidates = filter->candidates;
  for (u32 at = 0; at < count; at += LANES, children += LANES) {
    const Bytes lane = LOAD(kept->lane + at), candidate = LOAD(kept->candidate + at);
    const Bytes byte = look_up(filter->byte, candidates, candidate);
    const Bytes one = look_up(filter->one, candidates, candidate);
    for (u32 plane = block.stock; plane < block.end; plane++) {
      const Bytes stock = PICK(lane, PLANE(block, plane));
      STORE(children + plane * stride,
            _mm512_mask_sub_epi8(stock, EQUAL(byte, EACH(plane)), stock, one));
    }
    for (u32 i = 0; i < passed; i++)
      STORE(children + filter->pass[i] * stride, PICK(lane, PLANE(block, filter->pass[i])));
    for (u32 rank = 0; rank < opened; rank++)
      STORE(children + slots->out[rank] * stride,
            look_up(filter->shows[rank], candidates, candidate));
  }
}

/* Adds children to the next level, until it is full or this one is spent. */
VECTORS static void step(Lanes *lanes, Progress *progress) {
  const Packing *packing = lanes->packing;
  const Filter *filter = lanes->filters + lanes->depth;
  Level *level = lanes->levels + lanes->depth, *below = level + 1;
  for (; level->next < level->count && below->count < ROOM; level->next += LANES) {
    const Block block = {level->planes + level->next, level->stride, packing->ticket,
                         packing->zero};
    u32 count =
        list_candidates(filter, block, first_lanes(level->count - level->next), &lanes->listed);
    count = keep_in_stock(filter, block, &lanes->listed, count, &lanes->kept);
    place(filter, packing->slots + lanes->depth, block, &lanes->kept, count,
          below->planes + below->count, below->stride);
    for (u32 at = 0; !progress->counting && at < count; at += LANES) {
      STORE(below->lane + below->count + at, LOAD(lanes->kept.lane + at));
      STORE(below->candidate + below->count + at, LOAD(lanes->kept.candidate + at));
      STORE(below->block + below->count + at, EACH(level->next / LANES));
    }
    below->count += count;
    progress->placements += count;
  }
}
#else
static void step(Lanes *lanes, Progress *progress) { (void)lanes, (void)progress, abort(); }
#endif

static void trace_board(const Lanes *lanes, u32 state, u32 *board) {
  const Plan *plan = lanes->packing->plan;
  for (u32 depth = plan->instance->cells; depth-- > 0;) {
    const Level *level = lanes->levels + depth + 1;
    board[plan->steps[depth].cell] = lanes->filters[depth].tile[level->candidate[state]];
    state = LANES * (u32)level->block[state] + level->lane[state];
  }
}

/* Depth first, but a level of boards at a time: fill the next level, go down, and come back for
 * more when that one is spent. */
Outcome lanes_advance(Lanes *lanes, Progress *progress, u64 until) {
  const u32 cells = lanes->packing->plan->instance->cells;
  while (progress->placements < until) {
    Level *level = lanes->levels + lanes->depth;
    if (level->next >= level->count) {
      level->next = level->count = 0;
      if (lanes->top == cells) return EXHAUSTED;
      lanes->depth = lanes->depth == lanes->top ? ++lanes->top : lanes->depth - 1;
    } else if (lanes->depth < cells) {
      step(lanes, progress);
      /* A count lets a level fill up from many batches, so that no lanes are idle. A board can be
       * traced only while its ancestors are still there. */
      lanes->depth += level[1].count >= (progress->counting ? ROOM : 1);
    } else if (progress->counting) {
      tally(progress, level->next = level->count);
    } else {
      tally(progress, 1);
      trace_board(lanes, level->next++, progress->board);
      return FOUND;
    }
  }
  return PAUSED;
}
