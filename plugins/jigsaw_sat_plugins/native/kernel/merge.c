/* Partial boards with the same stock and the same open seams have the same completions, so a count
 * can carry them as one state with a weight. The hash only finds a place: states are compared
 * whole. */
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

/* The index's slot for a state: the one that has its latest entry, or else an empty one. */
static inline u32 *slot_for(const StateSet *set, u32 size, const u8 *state) {
  const u32 mask = 2 * set->capacity - 1;
  u32 *index = set->index, slot = hash_of(state, size) & mask;
  while (index[slot] && memcmp(set->states + (size_t)(index[slot] - 1) * size, state, size))
    slot = (slot + 1) & mask;
  return index + slot;
}

/* Makes room for `more` states. A set that is not empty may take a third of the spare bytes,
 * which leaves some for the steps after it. */
bool set_reserve(StateSet *set, u32 size, u32 more, size_t *spare_bytes) {
  if (set->count + more <= set->capacity) return true;
  u32 capacity = set->capacity ? set->capacity : 1;
  while (capacity < set->count + more) capacity *= 2;
  size_t extra = bytes_for(capacity - set->capacity, size);
  if (set->count && (extra > *spare_bytes / 3 || (u64)capacity * size >= NONE / 2)) return false;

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
  for (u32 i = 0; i < set->count; i++) *slot_for(set, size, states + (size_t)i * size) = i + 1;
  return true;
}

void set_add(StateSet *set, u32 size, const u8 *state, u64 weight) {
  u32 *slot = slot_for(set, size, state);
  if (*slot && set->weights[*slot - 1] <= UINT64_MAX - weight) {
    set->weights[*slot - 1] += weight;
    return;
  }
  /* A new state, or one whose weight would overflow and so starts another entry. */
  memcpy(set->states + (size_t)set->count * size, state, size);
  set->weights[set->count] = weight;
  *slot = ++set->count;
}

void set_release(StateSet *set, size_t *spare_bytes) {
  *spare_bytes += set->charged;
  free(set->states);
  free(set->weights);
  free(set->index);
  *set = (StateSet){0};
}
