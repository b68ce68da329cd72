/* The inner loops of simd_lanes.c, written once for all engines. A step has the three phases of
 * batch.c: list the candidates, keep those in stock, and place them.
 *
 * An engine's file includes this, after it has defined Bytes, which holds 64, and:
 *   load, store, each           from and to memory; and one byte in every lane
 *   add, subtract, masked       of each two bytes
 *   equal, greater, overlap     likewise, as a bit for each lane
 *   choose, packed              by such bits: from one of two; and the chosen lanes, moved down
 *   pick, look_up               for each place, that byte of a register, or of a table */
#include "../exhaustive/simd_lanes.h"

#define EIGHT(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
static const u8 NUMBERS[LANES] = {EIGHT(0),  EIGHT(8),  EIGHT(16), EIGHT(24),
                                  EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56)};

/* Returns a mask of the first `count` lanes. */
static inline u64 first_lanes(u32 count) { return count < LANES ? ((u64)1 << count) - 1 : ~(u64)0; }

/* Appends the matches in the `wanted` lanes to a list of `count`, and returns its new length. */
VECTORS static inline u32 append(Matches *list, u32 count, u64 wanted, Bytes lane,
                                 Bytes candidate) {
  store(list->lane + count, packed(wanted, lane));
  store(list->candidate + count, packed(wanted, candidate));
  return count + (u32)__builtin_popcountll(wanted);
}

/* A block is up to 64 partial boards of one level. */
typedef struct {
  const u8 *planes;
  size_t stride;
  u32 stock, end; /* the planes of the stock */
} Block;

#define PLANE(block, plane) load((block).planes + (plane) * (block).stride)

/* Lists a match for each candidate that fits a partial board in the `alive` lanes. Returns how
 * many. */
VECTORS static inline u32 list_candidates(const Filter *filter, Block block, u64 alive,
                                          Matches *list) {
  Bytes bucket = each(0);
  for (u32 key = 0; key < filter->keys; key++) {
    const Bytes share = pick(PLANE(block, filter->in[key]), load(filter->key[key]));
    alive &= ~equal(share, each(NO_KEY));
    bucket = add(bucket, share);
  }
  const Bytes start = look_up(filter->start, filter->buckets, bucket);
  const Bytes length = look_up(filter->length, filter->buckets, bucket);
  const Bytes numbers = load(NUMBERS);
  u32 count = 0;
  for (u32 i = 0; i < filter->longest; i++) {
    const u64 has_more = alive & greater(length, each(i));
    count = append(list, count, has_more, numbers, add(start, each(i)));
  }
  return count;
}

/* Copies to `kept` the matches whose piece is in stock, and that use up any kind that is due.
 * Returns how many. */
VECTORS static inline u32 keep_in_stock(const Filter *filter, Block block, const Matches *list,
                                        u32 listed, Matches *kept) {
  u32 count = 0;
  for (u32 at = 0; at < listed; at += LANES) {
    const Bytes lane = load(list->lane + at), candidate = load(list->candidate + at);
    const Bytes byte = look_up(filter->byte, filter->candidates, candidate);
    const Bytes mask = look_up(filter->mask, filter->candidates, candidate);
    Bytes stock = each(0);
    for (u32 plane = block.stock; plane < block.end; plane++)
      stock = choose(equal(byte, each(plane)), pick(lane, PLANE(block, plane)), stock);
    u64 wanted = first_lanes(listed - at) & overlap(stock, mask);
    if (filter->due) {
      const Packed due = *filter->due;
      const u64 is_due = equal(byte, each(due.byte)) & equal(mask, each(due.mask));
      const Bytes left = masked(pick(lane, PLANE(block, due.byte)), each(due.mask));
      wanted &= equal(left, choose(is_due, each(due.one), each(0)));
    }
    count = append(kept, count, wanted, lane, candidate);
  }
  return count;
}

/* Writes the child of each match into the planes at `children`. */
VECTORS static inline void place(const Filter *filter, const Slots *slots, Block block,
                                 const Matches *kept, u32 count, u8 *children, size_t stride) {
  const u32 passed = filter->passed, opened = filter->opened, candidates = filter->candidates;
  for (u32 at = 0; at < count; at += LANES, children += LANES) {
    const Bytes lane = load(kept->lane + at), candidate = load(kept->candidate + at);
    const Bytes byte = look_up(filter->byte, candidates, candidate);
    const Bytes one = look_up(filter->one, candidates, candidate);
    for (u32 plane = block.stock; plane < block.end; plane++) {
      const Bytes stock = pick(lane, PLANE(block, plane));
      store(children + plane * stride,
            choose(equal(byte, each(plane)), subtract(stock, one), stock));
    }
    for (u32 i = 0; i < passed; i++)
      store(children + filter->pass[i] * stride, pick(lane, PLANE(block, filter->pass[i])));
    for (u32 rank = 0; rank < opened; rank++)
      store(children + slots->out[rank] * stride,
            look_up(filter->shows[rank], candidates, candidate));
  }
}

/* Adds children of the current level to the next, until that is full or this one is spent. */
VECTORS static void step(SimdLanes *self, Progress *progress) {
  const Packing *packing = self->packing;
  const Filter *filter = self->filters + self->depth;
  LaneLevel *level = self->levels + self->depth, *below = level + 1;
  for (; level->next < level->count && below->count < ROOM; level->next += LANES) {
    const Block block = {level->planes + level->next, level->stride, packing->stock, packing->zero};
    u32 count =
        list_candidates(filter, block, first_lanes(level->count - level->next), &self->listed);
    count = keep_in_stock(filter, block, &self->listed, count, &self->kept);
    place(filter, packing->slots + self->depth, block, &self->kept, count,
          below->planes + below->count, below->stride);
    for (u32 at = 0; !progress->counting && at < count; at += LANES) {
      store(below->lane + below->count + at, load(self->kept.lane + at));
      store(below->candidate + below->count + at, load(self->kept.candidate + at));
      store(below->block + below->count + at, each(level->next / LANES));
    }
    below->count += count;
    progress->placements += count;
  }
}

const struct LaneLoops LANE_LOOPS = {step};
