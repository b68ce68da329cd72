/* Knuth's estimate of a search tree follows one random path, and nearly all paths die early. This
 * follows a population instead: after each step it keeps an even sample of the children, and scales
 * by the share kept. The estimate is unbiased, and exact while nothing has been dropped. */
#include "batch.h"

typedef struct {
  Pair *pairs;
  size_t count, capacity;
  double share; /* of all the children, which the list holds */
} PairList;

/* One pair at random from each of `keep` equal stretches, so that each has the same chance. */
static void thin_out(PairList *list, size_t keep, u64 *seed) {
  const double stride = (double)list->count / keep;
  for (size_t i = 0; i < keep; i++) {
    size_t chosen = (size_t)((i + random_share(seed)) * stride);
    list->pairs[i] = list->pairs[chosen < list->count ? chosen : list->count - 1];
  }
  list->count = keep;
  list->share /= stride;
}

/* Lists the children of the states. Where each has hundreds, it thins them out as they come. */
static bool list_children(const Packing *packing, u32 depth, const u8 *states, u32 population,
                          PairList *list, u64 *seed) {
  enum { ROOM = 1024 };
  const size_t most = PAIRS_FOR(packing->plan->steps[depth].table, ROOM);
  const u32 count = (u32)list->count;
  list->count = 0;
  list->share = 1;
  for (u32 next = 0; next < count;) {
    if (list->count > 16 * (size_t)population) thin_out(list, 4 * (size_t)population, seed);
    if (list->count + most > list->capacity) {
      Pair *grown = realloc(list->pairs, 2 * (list->count + most) * sizeof *grown);
      if (!grown) return false;
      list->pairs = grown;
      list->capacity = 2 * (list->count + most);
    }
    Pair *pairs = list->pairs + list->count;
    const u32 found = batch_match(packing, depth, states, &next, count, pairs, ROOM);
    if (list->share == 1) list->count += found;
    else
      for (double at = random_share(seed) / list->share; at < found; at += 1 / list->share)
        list->pairs[list->count++] = pairs[(size_t)at];
  }
  return true;
}

bool sample_tree(const Packing *packing, u32 population, u64 seed, double *sizes) {
  const size_t bytes = (size_t)population * packing->size;
  u8 *memory = malloc(2 * bytes);
  PairList list = {NULL, 1, 0, 1};
  double scale = 1;
  bool ok = memory != NULL;
  if (ok) memcpy(memory, packing->root, packing->size);
  for (u32 depth = 0; ok && depth < packing->plan->instance->cells; depth++) {
    u8 *states = memory + depth % 2 * bytes;
    ok = list_children(packing, depth, states, population, &list, &seed);
    if (!ok) break;
    sizes[depth] = list.count ? scale * (double)list.count / list.share : 0;
    if (list.count > population) thin_out(&list, population, &seed);
    scale /= list.share;
    batch_place(packing, depth, states, list.pairs, (u32)list.count,
                memory + (depth + 1) % 2 * bytes);
  }
  free(list.pairs);
  free(memory);
  return ok;
}
