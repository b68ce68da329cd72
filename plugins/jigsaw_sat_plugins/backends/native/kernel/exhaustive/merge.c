/* A hash set of weighted states, for counting by dynamic programming.
 *
 * Partial boards with the same stock and the same open seams have the same completions, so a count
 * can carry them as one state with a weight. The set uses linear probing. The hash only finds a
 * place: states are compared whole. */
#include "batch.h"

#ifdef __GNUC__
#define PREFETCH __builtin_prefetch
#else
#define PREFETCH(address) (void)(address)
#endif

/* GROUP states are hashed and prefetched together. A set that is not empty may grow by one of
 * SHARES equal shares of the spare bytes, which leaves some for later steps. Chosen by trial. */
enum { GROUP = 64, SHARES = 3 };

static size_t bytes_for(u32 capacity, u32 size) {
  return (size_t)capacity * (size + sizeof(u64) + 2 * sizeof(u32));
}

static inline u32 hash_of(const u8 *state, u32 size) {
  u64 hash = 0;
  for (u32 at = 0; at < size; at += sizeof hash)
    hash = (hash ^ hash >> 32 ^ word_at(state + at)) * 0x9e3779b97f4a7c15u;
  return (u32)next_random(&hash);
}

/* Returns the mask of the bits of an index entry that hold a state's number, counted from 1. The
 * bits above are those of its hash, so most other states are passed over without being fetched. */
static inline u32 number_mask(const StateSet *set) { return 2 * set->capacity - 1; }

/* Returns whether two states are equal. A state is a few blocks long, so this loop and the next
 * beat memcmp and memcpy. */
static inline bool are_equal(const u8 *one, const u8 *other, u32 size) {
  u64 differences = 0;
  for (u32 at = 0; at < size; at += BLOCK)
    differences |= (word_at(one + at) ^ word_at(other + at)) |
                   (word_at(one + at + 8) ^ word_at(other + at + 8));
  return !differences;
}

static inline void copy(u8 *restrict to, const u8 *from, u32 size) {
  for (u32 at = 0; at < size; at += BLOCK) memcpy(to + at, from + at, BLOCK);
}

/* Returns the index entry of the latest copy of a state, or else the empty entry where it
 * belongs. */
static inline u32 *entry_for(const StateSet *set, u32 size, const u8 *state, u32 hash) {
  const u32 mask = number_mask(set);
  for (u32 slot = hash;; slot++) {
    u32 *entry = set->index + (slot & mask);
    if (!*entry) return entry;
    if ((*entry ^ hash) > mask) continue;
    if (are_equal(set->states + (size_t)((*entry & mask) - 1) * size, state, size)) return entry;
  }
}

/* Hashes up to GROUP states, prefetches their index entries, and returns how many it hashed. A
 * large set is mostly outside the cache, so it pays to ask for many entries at once. */
static u32 hash_group(const StateSet *set, u32 size, const u8 *states, u32 count, u32 *hashes) {
  const u32 group = count < GROUP ? count : GROUP;
  for (u32 i = 0; i < group; i++) {
    hashes[i] = hash_of(states + (size_t)i * size, size);
    PREFETCH(set->index + (hashes[i] & number_mask(set)));
  }
  return group;
}

/* Makes room for `more` states, and takes the memory from *spare_bytes. Returns false without
 * memory, or if a set that is not empty would take more than its share. */
bool set_reserve(StateSet *set, u32 size, u32 more, size_t *spare_bytes) {
  if (set->count + more <= set->capacity) return true;
  u32 capacity = set->capacity ? set->capacity : 1;
  /* Growing means hashing all again, so an empty set starts at the size that it last needed. */
  while (capacity < set->last_count && bytes_for(2 * capacity, size) <= *spare_bytes / SHARES * 2)
    capacity *= 2;
  while (capacity < set->count + more) capacity *= 2;
  size_t extra = bytes_for(capacity - set->capacity, size);
  if (set->count && (extra > *spare_bytes / SHARES || (u64)capacity * size >= NONE / 2))
    return false;

  u8 *states = realloc(set->states, (size_t)capacity * size);
  if (states) set->states = states;
  u64 *weights = realloc(set->weights, capacity * sizeof *weights);
  if (weights) set->weights = weights;
  u32 *index = states && weights ? calloc(2 * (size_t)capacity, sizeof *index) : NULL;
  if (!index) return false;
  free(set->index);
  set->index = index;
  set->capacity = capacity;
  extra = extra < *spare_bytes ? extra : *spare_bytes;
  *spare_bytes -= extra;
  set->charged += extra;
  for (u32 done = 0, hashes[GROUP]; done < set->count;) {
    const u32 group = hash_group(set, size, states, set->count - done, hashes);
    for (u32 i = 0; i < group; i++, states += size)
      *entry_for(set, size, states, hashes[i]) = (hashes[i] & ~number_mask(set)) | ++done;
  }
  return true;
}

static inline void add_one(StateSet *set, u32 size, const u8 *state, u64 weight, u32 hash) {
  u32 *entry = entry_for(set, size, state, hash);
  const u32 number = *entry & number_mask(set);
  if (number && set->weights[number - 1] <= UINT64_MAX - weight) {
    set->weights[number - 1] += weight;
    return;
  }
  /* A new state, or one whose weight would overflow and so starts another entry. */
  copy(set->states + (size_t)set->count * size, state, size);
  set->weights[set->count] = weight;
  *entry = (hash & ~number_mask(set)) | ++set->count;
}

/* Adds `count` weighted states to a set that has room. An equal state gains the weight instead. */
void set_add(StateSet *set, u32 size, const u8 *states, const u64 *weights, u32 count) {
  for (u32 done = 0, hashes[GROUP]; done < count;) {
    const u32 group = hash_group(set, size, states, count - done, hashes);
    for (u32 i = 0; i < group; i++) { /* and likewise ask for the states that they lead to */
      const size_t number = set->index[hashes[i] & number_mask(set)] & number_mask(set);
      PREFETCH(set->states + (number - (number > 0)) * size);
      PREFETCH(set->weights + number - (number > 0));
    }
    for (u32 i = 0; i < group; i++, states += size)
      add_one(set, size, states, weights[done++], hashes[i]);
  }
}

/* Empties a set, and gives its memory back to *spare_bytes. */
void set_release(StateSet *set, size_t *spare_bytes) {
  *spare_bytes += set->charged;
  FREE_ALL(set->states, set->weights, set->index);
  *set = (StateSet){.last_count = set->count ? set->count : set->last_count};
}
