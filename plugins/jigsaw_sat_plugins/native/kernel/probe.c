/* Tests a whole bucket of candidates at once, on processors with AVX2.
 *
 * A candidate is in stock if one byte of the state shares a bit with a mask. It passes a sieve by a
 * test of the same form. One shuffle fetches that byte for sixteen candidates, so the many pairs
 * that batch.c would list and then drop are never written. The pairs come in the same order. */
#include "kernel.h"

#ifdef HAS_VECTORS
#include <immintrin.h>

#define VECTORS __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define LOAD(bytes) _mm_loadu_si128((const __m128i *)(bytes))
#define LOAD_HALF(bytes) _mm_loadl_epi64((const __m128i *)(bytes))

enum { WIDTH = 16 }; /* candidates in a register, and bytes that one shuffle can reach */
enum { GROUP = 64 };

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

struct Probes {
  u32 window;           /* where the loaded bytes of a state begin: they cover its stock */
  bool is_long;         /* they take two registers */
  Test stock, sieve[4]; /* a sieve may be about any of the open sides */
  u8 places[256][8];    /* for each byte, where its set bits are */
  u8 arrays[];
};

bool probes_suit(const Packing *packing, const Table *table) {
  return !packing->plan->instance->portable && __builtin_cpu_supports("avx2") &&
         __builtin_cpu_supports("bmi2") && table->longest <= WIDTH && table->keys <= 2 &&
         packing->zero - packing->stock <= 2 * WIDTH;
}

Probes *probes_new(const Packing *packing, const Table *table) {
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
VECTORS static inline __m128i in_stock(Test test, size_t start, const u8 *stock, bool is_long) {
  const __m128i byte = LOAD(test.byte + start);
  __m128i fetched = _mm_shuffle_epi8(LOAD(stock), byte);
  if (is_long) /* the blend goes by each byte's top bit, so shift the bit for 16 there */
    fetched = _mm_blendv_epi8(fetched, _mm_shuffle_epi8(LOAD(stock + WIDTH), byte),
                              _mm_slli_epi16(byte, 3));
  return _mm_and_si128(fetched, LOAD(test.mask + start));
}

VECTORS static inline __m128i in_set(Test test, size_t start, const u64 *set) {
  const __m128i fetched = _mm_shuffle_epi8(LOAD_HALF(set), LOAD(test.byte + start));
  return _mm_and_si128(fetched, LOAD(test.mask + start));
}

/* Writes a pair for each set bit, and returns how many. It may write up to four more. */
VECTORS static inline size_t write_pairs(const Probes *probes, Pair first, u32 bits, Pair *pairs) {
  const size_t count = (size_t)_mm_popcnt_u32(bits);
  if (__builtin_expect(count > 4 || bits > 255, 0)) {
    for (; bits; bits &= bits - 1) *pairs++ = first + lowest_bit(bits);
    return count;
  }
  const __m256i places = _mm256_cvtepu8_epi64(LOAD_HALF(probes->places[bits]));
  _mm256_storeu_si256((__m256i *)pairs, _mm256_add_epi64(places, _mm256_set1_epi64x(first)));
  return count;
}

/* For each of a group of states, a bit for each candidate that passes. */
VECTORS static inline void test_group(const Packing *packing, const Probes *probes, Sieve sieve,
                                      bool is_long, const u8 *state, Group *restrict group) {
  const Test stock_test = probes->stock, sieve_test = probes->sieve[sieve.rank];
  const size_t size = packing->size, window = probes->window, ticket = packing->ticket;
  for (size_t i = 0; i < group->count; i++, state += size) {
    const size_t start = CANDIDATE(group->firsts[i]);
    __m128i hits = in_stock(stock_test, start, state + window, is_long);
    if (sieve.sets)
      hits = _mm_min_epu8(hits, in_set(sieve_test, start, sieve.sets + ticket_at(state + ticket)));
    const u32 failed = (u32)_mm_movemask_epi8(_mm_cmpeq_epi8(hits, _mm_setzero_si128()));
    group->passed[i] = _bzhi_u32(~failed, group->lengths[i]);
  }
}

VECTORS size_t probe_buckets(const Packing *packing, u32 depth, Sieve sieve, const u8 *states,
                             size_t *next, size_t end, Pair *restrict pairs, size_t room) {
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
#endif
