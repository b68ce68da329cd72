/* Tests a whole bucket of candidates at once.
 *
 * A candidate is in stock if one byte of the state shares a bit with a mask. It passes a sieve by a
 * test of the same form. One shuffle fetches that byte for sixteen candidates, so the many pairs
 * that batch.c would list and then drop are never written. The pairs come in the same order.
 *
 * An engine's file includes this, after it has defined Bytes, which holds sixteen, and:
 *   load                            from memory
 *   fetch_of_8, _of_16, _of_32      for each place, that one of so many bytes in memory
 *   masked, lesser                  the AND, and the minimum, of each two bytes
 *   not_zero                        a bit for each of the first so many bytes
 *   store_four_sums                 of a word and each of four bytes */
#include "batch.h"

enum { WIDTH = PROBE_WIDTH, GROUP = 64 };

/* States go through three short loops in groups: find the buckets, test them, write the pairs. */
typedef struct {
  size_t count;
  Pair firsts[GROUP]; /* each state, with the first candidate of its bucket */
  u32 lengths[GROUP], passed[GROUP];
} Group;

/* One test: for each candidate, which byte to fetch, and the mask for it. */
typedef struct {
  u8 *byte, *mask;
} Test;

typedef struct Probes {
  u32 window;           /* where the loaded bytes of a state begin: they cover its stock */
  bool is_long;         /* they take two registers */
  Test stock, sieve[4]; /* a sieve may be about any of the open sides */
  u8 places[256][8];    /* for each byte, where its set bits are */
  u8 arrays[];
} Probes;

static Probes *probes_new(const Packing *packing, const Table *table) {
  const size_t length = table->size + WIDTH; /* the last bucket is loaded whole too */
  Probes *probes = calloc(1, sizeof *probes + 10 * length);
  if (!probes) return NULL;
  probes->is_long = packing->zero - packing->stock > WIDTH;
  const u32 latest = packing->size - WIDTH * (1 + probes->is_long); /* not to read past a state */
  probes->window = packing->stock < latest ? packing->stock : latest;
  probes->stock = (Test){probes->arrays, probes->arrays + length};
  for (int rank = 0; rank < 4; rank++) {
    u8 *arrays = probes->arrays + 2 * (rank + 1) * length;
    probes->sieve[rank] = (Test){arrays, arrays + length};
  }
  for (u32 i = 0; i < table->size; i++) {
    const Packed packed = table->packed[i];
    probes->stock.byte[i] = (u8)(packed.byte - probes->window);
    probes->stock.mask[i] = packed.mask;
    for (int rank = 0; rank < 4; rank++) {
      probes->sieve[rank].byte[i] = packing->bit_of[packed.shows[rank]] / 8;
      probes->sieve[rank].mask[i] = (u8)(1 << packing->bit_of[packed.shows[rank]] % 8);
    }
  }
  for (u32 byte = 0; byte < 256; byte++)
    for (u32 bits = byte, i = 0; bits; bits &= bits - 1)
      probes->places[byte][i++] = (u8)lowest_bit(bits);
  return probes;
}

/* A byte for each candidate from `start` on, which is 0 if it is out of stock. */
VECTORS static inline Bytes in_stock(Test test, size_t start, const u8 *stock, bool is_long) {
  const Bytes places = load(test.byte + start);
  const Bytes fetched = is_long ? fetch_of_32(stock, places) : fetch_of_16(stock, places);
  return masked(fetched, load(test.mask + start));
}

VECTORS static inline Bytes in_set(Test test, size_t start, const u64 *set) {
  return masked(fetch_of_8(set, load(test.byte + start)), load(test.mask + start));
}

/* Writes a pair for each set bit, and returns how many. It may write up to four more. */
VECTORS static inline size_t write_pairs(const Probes *probes, Pair first, u32 bits, Pair *pairs) {
  const size_t count = (size_t)__builtin_popcount(bits);
  if (__builtin_expect(count > 4 || bits > 255, 0)) {
    for (; bits; bits &= bits - 1) *pairs++ = first + lowest_bit(bits);
    return count;
  }
  store_four_sums(pairs, first, probes->places[bits]);
  return count;
}

/* For each of a group of states, a bit for each candidate that passes. */
VECTORS static inline void test_group(const Packing *packing, const Probes *probes, Sieve sieve,
                                      bool is_long, const u8 *state, Group *restrict group) {
  const Test stock_test = probes->stock, sieve_test = probes->sieve[sieve.rank];
  const size_t size = packing->size, window = probes->window, ticket = packing->ticket;
  for (size_t i = 0; i < group->count; i++, state += size) {
    const size_t start = CANDIDATE(group->firsts[i]);
    Bytes hits = in_stock(stock_test, start, state + window, is_long);
    if (sieve.sets)
      hits = lesser(hits, in_set(sieve_test, start, sieve.sets + ticket_at(state + ticket)));
    group->passed[i] = not_zero(hits, group->lengths[i]);
  }
}

VECTORS static size_t probe_buckets(const Packing *packing, u32 depth, Sieve sieve,
                                    const u8 *states, size_t *next, size_t end,
                                    Pair *restrict pairs, size_t room) {
  const Table table = *packing->plan->steps[depth].table;
  const Probes *probes = table.probes;
  const u8 *first_key = states + key_slot(packing, depth, 0);
  const u8 *second_key = states + key_slot(packing, depth, 1);
  const size_t size = packing->size;
  size_t found = 0, begin = *next, i;
  for (Group group; begin < end && found < room; begin += i * size) {
    group.count = begin + GROUP * size < end ? GROUP : (end - begin) / size;
    for (size_t n = 0, at = begin; n < group.count; n++, at += size) {
      const u32 *range = table.start + prepend_key(&table, first_key[at], second_key[at]);
      group.firsts[n] = (Pair)at << 32 | range[0];
      group.lengths[n] = range[1] - range[0];
    }
    /* A choice known at compile time stays out of the loop. */
    if (probes->is_long) test_group(packing, probes, sieve, true, states + begin, &group);
    else test_group(packing, probes, sieve, false, states + begin, &group);
    for (i = 0; i < group.count && found < room; i++)
      found += write_pairs(probes, group.firsts[i], group.passed[i], pairs + found);
  }
  *next = begin;
  return found;
}

const struct Prober PROBER = {probes_new, probe_buckets};
