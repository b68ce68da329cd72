/* The inner loops of a sweep in dominoes. As in batch.c, they write their results always, and
 * advance only if those are wanted.
 *
 * A piece is in stock if one byte of the stock shares a bit with a mask. One shuffle fetches that
 * byte for sixteen moves. That is a probe.
 *
 * An engine's file includes this, after it has defined Bytes, which holds sixteen, and:
 *   load             from memory
 *   pick             for each place, that byte of a register
 *   masked, lesser   the AND, and the minimum, of each two bytes
 *   not_zero         a bit for each of the first so many bytes, which are at most sixteen */
#include "../exhaustive/dominoes.h"

/* The compiler adds these in the widest registers that the engine has. */
typedef u64 Sum __attribute__((vector_size(sizeof(State)), may_alias));

VECTORS static u32 make_moves(DominoLevel *level) {
  const u8 *states = (const u8 *)level->states;
  const Sum *changes = (const Sum *)level->stage->changes;
  Sum *child = (Sum *)level[1].states;
  Offer *const first = level->taken = level->next, *next = first, *end = level->end;
  /* The queue grows meanwhile, so its end is looked up again when the old one is reached. */
  for (const Offer *stop; (stop = end - first < ROOM ? end : first + ROOM) > next;)
    for (; next < stop; next++) {
      const Offer offer = *next, rest = *end = offer & (offer - 1);
      end += OFFER_MOVES(rest) != 0;
      *child++ = *(const Sum *)(states + OFFER_STATE(offer)) + changes[FIRST_MOVE(offer)];
    }
  level->next = next;
  level->end = end;
  return (u32)(next - first);
}

VECTORS static inline void find_buckets(const int keys, const DominoLevel *level, u32 count,
                                        Bucket *restrict found) {
  const Stage *stage = level->stage;
  for (const State *state = level->states; state < level->states + count; state++) {
    size_t number = 0;
    for (int key = 0; key < keys; key++) number += stage->share[key][state->bytes[stage->in[key]]];
    *found++ = stage->buckets[number];
  }
}

/* A byte for each move from `start` on, which is 0 if a piece of it is out of stock. */
VECTORS static inline Bytes probe(Bytes stock, const Test *tests, size_t start) {
  return lesser(masked(pick(load(tests[0].byte + start), stock), load(tests[0].mask + start)),
                masked(pick(load(tests[1].byte + start), stock), load(tests[1].mask + start)));
}

/* Three short loops overlap their look-ups better than one long one. */
VECTORS static void make_offers(const Packing *packing, DominoLevel *level, u32 count) {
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
    for (; __builtin_expect(left > PROBE_WIDTH, 0); start += PROBE_WIDTH, left -= PROBE_WIDTH)
      *end++ = OFFER(start, at, not_zero(probe(stock, tests, start), PROBE_WIDTH));
    *end++ = OFFER(start, at, not_zero(probe(stock, tests, start), (u32)left));
  }
  Offer *kept = level->next = level->queue;
  for (const Offer *offer = kept; offer < end; offer++) {
    const bool has_moves = OFFER_MOVES(*offer);
    *kept = *offer;
    kept += has_moves;
  }
  level->end = kept;
}

const struct Prober PROBER = {make_offers, make_moves};
