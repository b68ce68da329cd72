/* Estimates the size of a search tree by Knuth's estimator (1975), run on a population of paths.
 *
 * Knuth follows one random path, and nearly all paths die early. Here, after each step, a
 * stratified sample of all the children is kept, and the estimate is scaled by the share kept. That
 * is sequential Monte Carlo, in the form known as stochastic enumeration. The estimate is unbiased,
 * and exact while nothing has been dropped. */
#include "batch.h"

/* Children are listed ROOM at a time. To bound the memory, a list of more than THIN_ABOVE times the
 * population is thinned to THIN_TO times it. Chosen by trial. */
enum { ROOM = 1024, THIN_ABOVE = 16, THIN_TO = 4 };

typedef struct {
  Match *matches;
  size_t count, capacity;
  double share; /* of all the children, which the list holds */
} MatchList;

/* Thins a list to `keep` matches by stratified sampling: one at random from each of `keep` equal
 * stretches, so that each has the same chance. */
static void thin_out(MatchList *list, size_t keep, u64 *seed) {
  const double stride = (double)list->count / keep;
  for (size_t i = 0; i < keep; i++) {
    size_t chosen = (size_t)((i + random_share(seed)) * stride);
    list->matches[i] = list->matches[chosen < list->count ? chosen : list->count - 1];
  }
  list->count = keep;
  list->share /= stride;
}

/* Replaces the list with the matches of the states, which number `list->count`. Where each has
 * hundreds, it thins them as they come. Returns false without memory. */
static bool list_children(const Packing *packing, u32 depth, const u8 *states, size_t population,
                          MatchList *list, u64 *seed) {
  const size_t most = MATCHES_FOR(packing->plan->steps[depth].table, ROOM);
  const u32 count = (u32)list->count;
  list->count = 0;
  list->share = 1;
  for (u32 next = 0; next < count;) {
    if (list->count > THIN_ABOVE * population) thin_out(list, THIN_TO * population, seed);
    if (list->count + most > list->capacity) {
      Match *grown = realloc(list->matches, 2 * (list->count + most) * sizeof *grown);
      if (!grown) return false;
      list->matches = grown;
      list->capacity = 2 * (list->count + most);
    }
    Match *matches = list->matches + list->count;
    const u32 found = batch_match(packing, depth, states, &next, count, matches, ROOM);
    if (list->share == 1) list->count += found;
    else
      for (double at = random_share(seed) / list->share; at < found; at += 1 / list->share)
        list->matches[list->count++] = matches[(size_t)at];
  }
  return true;
}

bool sample_tree(const Packing *packing, u32 population, u64 seed, double *sizes) {
  const size_t bytes = (size_t)population * packing->size;
  u8 *memory = malloc(2 * bytes);
  MatchList list = {NULL, 1, 0, 1};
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
    batch_place(packing, depth, states, list.matches, (u32)list.count,
                memory + (depth + 1) % 2 * bytes);
  }
  FREE_ALL(list.matches, memory);
  return ok;
}
