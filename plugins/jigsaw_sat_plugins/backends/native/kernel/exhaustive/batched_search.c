/* Batched search: backtracking whose stack holds a batch of partial boards at each depth, not one.
 * The batches are small enough to stay in the cache. When equal partial boards are merged, they are
 * as large as the memory allows. */
#include "batch.h"

/* A batch takes about BATCH_BYTES, but holds at least LEAST_ROOM states. Chosen by trial. */
enum { BATCH_BYTES = 48 * 1024, LEAST_ROOM = 256 };

typedef struct {
  StateSet set; /* without merging, only its states and count are used */
  u32 next;     /* the first state not yet taken further */
  Match *matches;  /* how each state came from the level before */
} Level;

typedef struct {
  Search search;
  const Packing *packing;
  Level *levels;    /* levels[depth] has `depth` cells filled */
  u32 depth, room;
  bool merging;
  size_t spare_bytes;
  Match *matches; /* when merging: one batch on its way into a set */
  u8 *children;
  u64 *weights;
} Batched;

/* Replaces the next level with the children of some states of this one, and descends to it. Returns
 * false without memory. */
static bool step_plainly(Batched *self, Progress *progress) {
  const Packing *packing = self->packing;
  const u32 depth = self->depth++;
  Level *level = self->levels + depth, *below = level + 1;
  if (!below->matches) {
    size_t most = MATCHES_FOR(packing->plan->steps[depth].table, self->room);
    below->matches = malloc(most * sizeof *below->matches);
    below->set.states = malloc(most * packing->size);
    if (!below->matches || !below->set.states) return false;
  }
  u32 count = batch_match(packing, depth, level->set.states, &level->next, level->set.count,
                          below->matches, self->room);
  batch_place(packing, depth, level->set.states, below->matches, count, below->set.states);
  below->set.count = count;
  below->next = 0;
  progress->placements += count;
  return true;
}

/* Merges one batch of children into the next level, and descends if this level is spent or that one
 * is full. Returns false without memory. */
static bool step_merging(Batched *self, Progress *progress) {
  const Packing *packing = self->packing;
  const u32 depth = self->depth, size = packing->size;
  Level *level = self->levels + depth, *below = level + 1;
  u32 next = level->next;
  u32 count = batch_match(packing, depth, level->set.states, &next, level->set.count,
                          self->matches, self->room);
  if (!set_reserve(&below->set, size, count, &self->spare_bytes)) {
    self->depth++;
    return below->set.count > 0;
  }
  batch_place(packing, depth, level->set.states, self->matches, count, self->children);
  const Slots slots = packing->slots[depth];
  for (u32 i = 0; i < count; i++) {
    u8 *child = self->children + (size_t)i * size;
    for (int seam = 0; seam < 4; seam++) child[slots.closed[seam]] = 0;
    self->weights[i] = level->set.weights[PARENT(self->matches[i]) / size];
  }
  set_add(&below->set, size, self->children, self->weights, count);
  progress->placements += count;
  level->next = next;
  if (next == level->set.count) {
    set_release(&level->set, &self->spare_bytes);
    level->next = 0;
    self->depth++;
  }
  return true;
}

/* Writes the board of a state of the last level, by following its ancestors back. */
static void trace_board(const Batched *self, u32 state, u32 *board) {
  const Plan *plan = self->packing->plan;
  for (u32 depth = plan->instance->cells; depth-- > 0;) {
    const Match match = self->levels[depth + 1].matches[state];
    board[plan->steps[depth].cell] = plan->steps[depth].table->candidates[CANDIDATE(match)].tile;
    state = PARENT(match) / self->packing->size;
  }
}

static Outcome batched_advance(Search *search, Progress *progress, u64 until) {
  Batched *self = (Batched *)search;
  const u32 cells = self->packing->plan->instance->cells;
  while (progress->placements < until) {
    Level *level = self->levels + self->depth;
    if (level->next == level->set.count) {
      if (!self->depth) return EXHAUSTED;
      if (self->merging) {
        set_release(&level->set, &self->spare_bytes);
        level->next = 0;
      }
      self->depth--;
    } else if (self->depth == cells) {
      const u32 state = level->next++;
      tally(progress, self->merging ? level->set.weights[state] : 1);
      if (progress->counting) continue;
      trace_board(self, state, progress->board);
      return FOUND;
    } else if (!(self->merging ? step_merging : step_plainly)(self, progress)) {
      return NO_MEMORY;
    }
  }
  return PAUSED;
}

static void batched_free(Search *search) {
  Batched *self = (Batched *)search;
  for (u32 depth = 0; self->levels && depth <= self->packing->plan->instance->cells; depth++) {
    set_release(&self->levels[depth].set, &self->spare_bytes);
    free(self->levels[depth].matches);
  }
  FREE_ALL(self->levels, self->matches, self->children, self->weights, self);
}

Search *merging_new(const Packing *packing, size_t merge_bytes) {
  const Plan *plan = packing->plan;
  Batched *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  u32 room = BATCH_BYTES / packing->size;
  *self = (Batched){{batched_advance, batched_free}, packing, .merging = merge_bytes > 0,
                    .room = room > LEAST_ROOM ? room : LEAST_ROOM, .spare_bytes = merge_bytes};
  const size_t most = most_matches(plan, self->room);
  self->levels = calloc((size_t)plan->instance->cells + 1, sizeof *self->levels);
  self->matches = malloc(most * sizeof *self->matches);
  self->children = malloc(most * packing->size);
  self->weights = malloc(most * sizeof *self->weights);
  if (!self->levels || !self->matches || !self->children || !self->weights ||
      !set_reserve(&self->levels[0].set, packing->size, 1, &self->spare_bytes)) {
    batched_free(&self->search);
    return NULL;
  }
  set_add(&self->levels[0].set, packing->size, packing->root, &(u64){1}, 1);
  return &self->search;
}

Search *batched_new(Packing *packing) { return merging_new(packing, 0); }
