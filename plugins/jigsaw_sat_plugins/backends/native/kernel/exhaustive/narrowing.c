/* Takes the first steps of an order for all partial boards at once, for as long as they are few.
 * Every board begins as one of those that are then left. So a tile that none of them has in a cell
 * is no candidate there, and the next order need not find that out again. */
#include "batch.h"

enum { ROOM = 1024, STEP_BYTES = 48 << 20 };
enum { WORK = 12 }; /* all the steps together hold at most so many times the widest */

/* Appends the children of `count` states to `pairs`. Returns how many, or NONE if above `most`. */
static u32 all_children(const Packing *packing, u32 depth, const u8 *states, u32 count, u32 most,
                        Pair *pairs) {
  u32 found = 0;
  for (u32 next = 0; next < count && found <= most;)
    found += batch_match(packing, depth, states, &next, count, pairs + found, ROOM);
  return found <= most ? found : NONE;
}

/* Goes back from the last step. `alive` says which partial boards of a step have descendants. */
static void mark_ancestors(const Packing *packing, u32 steps, const Pair *pairs, const u32 *first,
                           u8 *alive, u8 *kept) {
  const Plan *plan = packing->plan;
  memset(alive + first[steps - 1], 1, first[steps] - first[steps - 1]);
  for (u32 depth = steps; depth-- > 0;)
    for (u32 at = first[depth]; at < first[depth + 1]; at++) {
      if (!alive[at]) continue;
      const u32 tile = plan->steps[depth].table->candidates[CANDIDATE(pairs[at])].tile;
      kept[(size_t)depth * plan->instance->tiles + tile] = 1;
      if (depth) alive[first[depth - 1] + PARENT(pairs[at]) / packing->size] = 1;
    }
}

u32 narrow(const Packing *packing, u32 widest, u8 *kept) {
  const Instance *instance = packing->plan->instance;
  if (widest > STEP_BYTES / packing->size) widest = STEP_BYTES / packing->size;
  const size_t bytes = (size_t)widest * packing->size;
  size_t slack = 0;
  for (u32 depth = 0; depth < instance->cells; depth++)
    if (PAIRS_FOR(packing->plan->steps[depth].table, ROOM) > slack)
      slack = PAIRS_FOR(packing->plan->steps[depth].table, ROOM);
  u8 *states = malloc(2 * bytes), *alive = calloc(WORK + 1, widest);
  Pair *pairs = malloc(((size_t)(WORK + 1) * widest + slack) * sizeof *pairs);
  u32 *first = calloc(instance->cells + 1, sizeof *first), steps = NONE;
  if (states && alive && pairs && first) {
    memcpy(states, packing->root, packing->size);
    u32 count = 1;
    for (steps = 0; steps < instance->cells && first[steps] < WORK * widest; steps++) {
      const u8 *parents = states + steps % 2 * bytes;
      count = all_children(packing, steps, parents, count, widest, pairs + first[steps]);
      if (count == NONE) break;
      batch_place(packing, steps, parents, pairs + first[steps], count,
                  states + (steps + 1) % 2 * bytes);
      first[steps + 1] = first[steps] + count;
    }
    if (steps) mark_ancestors(packing, steps, pairs, first, alive, kept);
  }
  free(states), free(alive), free(pairs), free(first);
  return steps;
}
