/* Backtracking whose stack holds a batch of partial boards at each depth, not one. The batches are
 * small enough to stay in the cache; when merging, they are as large as the memory allows. */
#include "batch.h"

enum { BATCH_BYTES = 48 * 1024, LEAST_ROOM = 256 };

typedef struct {
  StateSet set; /* without merging, only its states and count are used */
  u32 next;     /* the first state not yet taken further */
  Pair *pairs;  /* how each state came from the level before */
} SweepLevel;

typedef struct {
  Search search;
  const Packing *packing;
  SweepLevel *levels;    /* levels[depth] has `depth` cells filled */
  u32 depth, room;
  bool merging;
  size_t spare_bytes;
  Pair *pairs; /* when merging: one batch on its way into a set */
  u8 *children;
  u64 *weights;
} Sweep;

/* Replaces the next level with the children of some states of this one, and goes there. */
static bool step_plainly(Sweep *sweep, Progress *progress) {
  const Packing *packing = sweep->packing;
  const u32 depth = sweep->depth++;
  SweepLevel *level = sweep->levels + depth, *below = level + 1;
  if (!below->pairs) {
    size_t most = PAIRS_FOR(packing->plan->steps[depth].table, sweep->room);
    below->pairs = malloc(most * sizeof *below->pairs);
    below->set.states = malloc(most * packing->size);
    if (!below->pairs || !below->set.states) return false;
  }
  u32 count = batch_match(packing, depth, level->set.states, &level->next, level->set.count,
                          below->pairs, sweep->room);
  batch_place(packing, depth, level->set.states, below->pairs, count, below->set.states);
  below->set.count = count;
  below->next = 0;
  progress->placements += count;
  return true;
}

/* Adds one batch of children to the next level. It goes there when this level is spent or
 * that one is full. */
static bool step_merging(Sweep *sweep, Progress *progress) {
  const Packing *packing = sweep->packing;
  const u32 depth = sweep->depth, size = packing->size;
  SweepLevel *level = sweep->levels + depth, *below = level + 1;
  u32 next = level->next;
  u32 count = batch_match(packing, depth, level->set.states, &next, level->set.count,
                          sweep->pairs, sweep->room);
  if (!set_reserve(&below->set, size, count, &sweep->spare_bytes)) {
    sweep->depth++;
    return below->set.count > 0;
  }
  batch_place(packing, depth, level->set.states, sweep->pairs, count, sweep->children);
  const Slots slots = packing->slots[depth];
  for (u32 i = 0; i < count; i++) {
    u8 *child = sweep->children + (size_t)i * size;
    for (int seam = 0; seam < 4; seam++) child[slots.closed[seam]] = 0;
    sweep->weights[i] = level->set.weights[PARENT(sweep->pairs[i]) / size];
  }
  set_add(&below->set, size, sweep->children, sweep->weights, count);
  progress->placements += count;
  level->next = next;
  if (next == level->set.count) {
    set_release(&level->set, &sweep->spare_bytes);
    level->next = 0;
    sweep->depth++;
  }
  return true;
}

static void trace_board(const Sweep *sweep, u32 state, u32 *board) {
  const Plan *plan = sweep->packing->plan;
  for (u32 depth = plan->instance->cells; depth-- > 0;) {
    const Pair pair = sweep->levels[depth + 1].pairs[state];
    board[plan->steps[depth].cell] = plan->steps[depth].table->candidates[CANDIDATE(pair)].tile;
    state = PARENT(pair) / sweep->packing->size;
  }
}

static Outcome sweep_advance(Search *search, Progress *progress, u64 until) {
  Sweep *sweep = (Sweep *)search;
  const u32 cells = sweep->packing->plan->instance->cells;
  while (progress->placements < until) {
    SweepLevel *level = sweep->levels + sweep->depth;
    if (level->next == level->set.count) {
      if (!sweep->depth) return EXHAUSTED;
      if (sweep->merging) {
        set_release(&level->set, &sweep->spare_bytes);
        level->next = 0;
      }
      sweep->depth--;
    } else if (sweep->depth == cells) {
      const u32 state = level->next++;
      tally(progress, sweep->merging ? level->set.weights[state] : 1);
      if (progress->counting) continue;
      trace_board(sweep, state, progress->board);
      return FOUND;
    } else if (!(sweep->merging ? step_merging : step_plainly)(sweep, progress)) {
      return NO_MEMORY;
    }
  }
  return PAUSED;
}

static void sweep_free(Search *search) {
  Sweep *sweep = (Sweep *)search;
  for (u32 depth = 0; sweep->levels && depth <= sweep->packing->plan->instance->cells; depth++) {
    set_release(&sweep->levels[depth].set, &sweep->spare_bytes);
    free(sweep->levels[depth].pairs);
  }
  free(sweep->levels);
  free(sweep->pairs);
  free(sweep->children);
  free(sweep->weights);
  free(sweep);
}

Search *merging_sweep_new(const Packing *packing, size_t merge_bytes) {
  const Plan *plan = packing->plan;
  Sweep *sweep = calloc(1, sizeof *sweep);
  if (!sweep) return NULL;
  u32 room = BATCH_BYTES / packing->size;
  *sweep = (Sweep){.packing = packing, .room = room > LEAST_ROOM ? room : LEAST_ROOM,
                   .merging = merge_bytes > 0, .spare_bytes = merge_bytes};
  size_t most = 0;
  for (u32 depth = 0; depth < plan->instance->cells; depth++)
    if (PAIRS_FOR(plan->steps[depth].table, sweep->room) > most)
      most = PAIRS_FOR(plan->steps[depth].table, sweep->room);
  sweep->levels = calloc((size_t)plan->instance->cells + 1, sizeof *sweep->levels);
  sweep->pairs = malloc(most * sizeof *sweep->pairs);
  sweep->children = malloc(most * packing->size);
  sweep->weights = malloc(most * sizeof *sweep->weights);
  if (!sweep->levels || !sweep->pairs || !sweep->children || !sweep->weights ||
      !set_reserve(&sweep->levels[0].set, packing->size, 1, &sweep->spare_bytes)) {
    sweep_free(&sweep->search);
    return NULL;
  }
  set_add(&sweep->levels[0].set, packing->size, packing->root, &(u64){1}, 1);
  sweep->search = (Search){sweep_advance, sweep_free};
  return &sweep->search;
}

Search *sweep_new(Packing *packing) { return merging_sweep_new(packing, 0); }
