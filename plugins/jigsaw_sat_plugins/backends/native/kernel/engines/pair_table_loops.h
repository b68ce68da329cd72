/* The inner loops of pair_tables.c, written once for all engines. As in batch.c, they always write
 * their results, and advance only if those are wanted.
 *
 * A piece is in stock if one byte of the stock shares a bit with a mask. One byte shuffle fetches
 * that byte for sixteen entries of a table.
 *
 * An engine's file includes this, after it has defined Bytes, which holds sixteen, and:
 *   load             from memory
 *   pick             for each place, that byte of a register
 *   masked, lesser   the AND, and the minimum, of each two bytes
 *   not_zero         a bit for each of the first so many bytes, which are at most sixteen */
#include "../exhaustive/pair_tables.h"

/* The compiler adds these in the widest registers that the engine has. */
typedef u64 Sum __attribute__((vector_size(sizeof(State)), may_alias));

/* Fills the next level with up to ROOM children, one from each offer at the front of this level's
 * queue. Returns how many. */
VECTORS static u32 make_children(PairLevel *level) {
  const u8 *states = (const u8 *)level->states;
  const Sum *changes = (const Sum *)level->stage->changes;
  Sum *child = (Sum *)level[1].states;
  Offer *const first = level->taken = level->next, *next = first, *end = level->end;
  /* The queue grows meanwhile, so its end is looked up again when the old one is reached. */
  for (const Offer *stop; (stop = end - first < ROOM ? end : first + ROOM) > next;)
    for (; next < stop; next++) {
      const Offer offer = *next, rest = *end = offer & (offer - 1);
      end += OFFER_ENTRIES(rest) != 0;
      *child++ = *(const Sum *)(states + OFFER_STATE(offer)) + changes[FIRST_ENTRY(offer)];
    }
  level->next = next;
  level->end = end;
  return (u32)(next - first);
}

/* Writes to `found` the bucket of entries that fit each of a level's first `count` states. */
VECTORS static inline void find_buckets(const int keys, const PairLevel *level, u32 count,
                                        Bucket *restrict found) {
  const Stage *stage = level->stage;
  for (const State *state = level->states; state < level->states + count; state++) {
    size_t number = 0;
    for (int key = 0; key < keys; key++) number += stage->share[key][state->bytes[stage->in[key]]];
    *found++ = stage->buckets[number];
  }
}

/* Returns a byte for each of the sixteen entries from `start` on, which is 0 if a piece of that
 * entry is out of stock. */
VECTORS static inline Bytes test_stock(Bytes stock, const Test *tests, size_t start) {
  return lesser(masked(pick(load(tests[0].byte + start), stock), load(tests[0].mask + start)),
                masked(pick(load(tests[1].byte + start), stock), load(tests[1].mask + start)));
}

/* Fills a level's queue with the offers of its first `count` states: the entries that fit them and
 * are in stock. Three short loops overlap their look-ups better than one long one. */
VECTORS static void make_offers(const Packing *packing, PairLevel *level, u32 count) {
  Bucket found[ROOM];
  /* A number known at compile time unrolls the loop. */
  if (level->stage->keys <= 3) find_buckets(3, level, count, found);
  else if (level->stage->keys == 4) find_buckets(4, level, count, found);
  else find_buckets(MOST_KEYS, level, count, found);
  const Test tests[2] = {level->stage->tests[0], level->stage->tests[1]};
  const u8 *stocks = level->states->bytes + packing->stock;
  Offer *end = level->queue;
  size_t at = 0;
  for (const Bucket *bucket = found; bucket < found + count; bucket++, at += sizeof(State)) {
    const Bytes stock = load(stocks + at);
    size_t start = bucket->start, left = bucket->length;
    for (; __builtin_expect(left > TEST_WIDTH, 0); start += TEST_WIDTH, left -= TEST_WIDTH)
      *end++ = OFFER(start, at, not_zero(test_stock(stock, tests, start), TEST_WIDTH));
    *end++ = OFFER(start, at, not_zero(test_stock(stock, tests, start), (u32)left));
  }
  Offer *kept = level->next = level->queue;
  for (const Offer *offer = kept; offer < end; offer++) {
    const bool has_entries = OFFER_ENTRIES(*offer);
    *kept = *offer;
    kept += has_entries;
  }
  level->end = kept;
}

const struct PairLoops PAIR_LOOPS = {make_offers, make_children};
