/* Partial boards with the same stock and the same open seams have the same completions, so a count
 * can carry them as one state with a weight. The hash only finds a place: states are compared whole. */
#include "kernel.h"

static size_t bytes_for(u32 capacity, u32 size) {
  return (size_t)capacity * (size + sizeof(u64) + 2 * sizeof(u32));
}

static inline u32 hash_of(const u8 *state, u32 size) {
  u64 hash = 0, word;
  for (u32 at = 0; at < size; at += sizeof word) {
    memcpy(&word, state + at, sizeof word);
    hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15u;
  }
  return (u32)next_random(&hash);
}

/* Makes room for `more` states. A pool that is not empty may take a third of the spare bytes,
 * which leaves some for the steps after it. */
bool pool_reserve(Pool *pool, u32 size, u32 more, size_t *spare_bytes) {
  if (pool->count + more <= pool->capacity) return true;
  u32 capacity = pool->capacity ? pool->capacity : 1;
  while (capacity < pool->count + more) capacity *= 2;
  size_t extra = bytes_for(capacity - pool->capacity, size);
  if (pool->count && (extra > *spare_bytes / 3 || (u64)capacity * size >= NONE / 2)) return false;

  u8 *states = realloc(pool->states, (size_t)capacity * size);
  if (states) pool->states = states;
  u64 *weights = realloc(pool->weights, capacity * sizeof *weights);
  if (weights) pool->weights = weights;
  u32 *index = states && weights ? calloc(2 * (size_t)capacity, sizeof *index) : NULL;
  if (!index) return false;
  free(pool->index);
  pool->index = index;
  pool->capacity = capacity;
  extra = extra < *spare_bytes ? extra : *spare_bytes;
  *spare_bytes -= extra;
  pool->charged += extra;
  for (u32 i = 0, mask = 2 * capacity - 1; i < pool->count; i++) {
    u32 slot = hash_of(states + (size_t)i * size, size) & mask;
    while (index[slot]) slot = (slot + 1) & mask;
    index[slot] = i + 1;
  }
  return true;
}

void pool_add(Pool *pool, u32 size, const u8 *state, u64 weight) {
  const u32 mask = 2 * pool->capacity - 1;
  u32 slot = hash_of(state, size) & mask;
  for (; pool->index[slot]; slot = (slot + 1) & mask) {
    u32 i = pool->index[slot] - 1;
    /* A weight that would overflow starts another entry instead. */
    if (!memcmp(pool->states + (size_t)i * size, state, size) &&
        pool->weights[i] <= UINT64_MAX - weight) {
      pool->weights[i] += weight;
      return;
    }
  }
  memcpy(pool->states + (size_t)pool->count * size, state, size);
  pool->weights[pool->count] = weight;
  pool->index[slot] = ++pool->count;
}

void pool_release(Pool *pool, size_t *spare_bytes) {
  *spare_bytes += pool->charged;
  free(pool->states);
  free(pool->weights);
  free(pool->index);
  *pool = (Pool){0};
}
