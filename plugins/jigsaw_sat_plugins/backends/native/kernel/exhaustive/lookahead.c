/* Look-ahead: finds the candidates that the first steps of an order rule out.
 *
 * It searches breadth first, for as long as the partial boards are few. Every board begins as one
 * of those that are then left. So a tile that none of them has in a cell is no candidate there, and
 * the next order need not find that out again. */
#include "batch.h"

/* Children are listed ROOM at a time. One step's states take at most STEP_BYTES, and no step is
 * begun once all together hold WORK times the widest allowed. Chosen by trial, to bound the
 * memory. */
enum { ROOM = 1024, STEP_BYTES = 48 << 20, WORK = 12 };

/* Writes the matches of `count` states to `matches`. Returns how many, or NONE if above `most`. */
static u32 all_children(const Packing *packing, u32 depth, const u8 *states, u32 count, u32 most,
                        Match *matches) {
  u32 found = 0;
  for (u32 next = 0; next < count && found <= most;)
    found += batch_match(packing, depth, states, &next, count, matches + found, ROOM);
  return found <= most ? found : NONE;
}

/* Marks in `kept` the tiles of the last step's partial boards and of all their ancestors. `first`
 * has each step's offset in `matches`, and `alive` is a zeroed flag for each match. */
static void mark_ancestors(const Packing *packing, u32 steps, const Match *matches,
                           const u32 *first, u8 *alive, u8 *kept) {
  const Plan *plan = packing->plan;
  memset(alive + first[steps - 1], 1, first[steps] - first[steps - 1]);
  for (u32 depth = steps; depth-- > 0;)
    for (u32 at = first[depth]; at < first[depth + 1]; at++) {
      if (!alive[at]) continue;
      const u32 tile = plan->steps[depth].table->candidates[CANDIDATE(matches[at])].tile;
      kept[(size_t)depth * plan->instance->tiles + tile] = 1;
      if (depth) alive[first[depth - 1] + PARENT(matches[at]) / packing->size] = 1;
    }
}

u32 look_ahead(const Packing *packing, u32 widest, u8 *kept) {
  const Instance *instance = packing->plan->instance;
  if (widest > STEP_BYTES / packing->size) widest = STEP_BYTES / packing->size;
  const size_t bytes = (size_t)widest * packing->size;
  const size_t slack = most_matches(packing->plan, ROOM);
  u8 *states = malloc(2 * bytes), *alive = calloc(WORK + 1, widest);
  Match *matches = malloc(((size_t)(WORK + 1) * widest + slack) * sizeof *matches);
  u32 *first = calloc(instance->cells + 1, sizeof *first), steps = NONE;
  if (states && alive && matches && first) {
    memcpy(states, packing->root, packing->size);
    u32 count = 1;
    for (steps = 0; steps < instance->cells && first[steps] < WORK * widest; steps++) {
      const u8 *parents = states + steps % 2 * bytes;
      count = all_children(packing, steps, parents, count, widest, matches + first[steps]);
      if (count == NONE) break;
      batch_place(packing, steps, parents, matches + first[steps], count,
                  states + (steps + 1) % 2 * bytes);
      first[steps + 1] = first[steps] + count;
    }
    if (steps) mark_ancestors(packing, steps, matches, first, alive, kept);
  }
  FREE_ALL(states, alive, matches, first);
  return steps;
}
