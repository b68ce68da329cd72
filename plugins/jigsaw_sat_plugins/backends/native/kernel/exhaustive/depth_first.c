/* Depth-first search: plain backtracking with an explicit stack. Its memory is linear in the board
 * and it goes deep at once, so it suits large boards and a quick first solution. */
#include "../kernel.h"

/* A bucket may hold thousands of used-up tiles, so a search also pauses after this many rejected
 * candidates for each placement that it was asked for. Chosen by trial. */
enum { REJECTIONS = 8 };

typedef struct {
  const Candidate *next, *end; /* the placed candidate is next[-1] */
  const u32 *colours;          /* of the placed tile */
} Level;

typedef struct {
  Search search;
  const Plan *plan;
  Level *levels;
  u32 *stock;
  u64 budget;
  u32 depth;
} DepthFirst;

/* Returns the colour that the placed neighbour on `side` shows to a step's cell. */
static inline u32 shown_to(const DepthFirst *self, const Step *step, int side) {
  return self->levels[step->earlier[side]].colours[side ^ 2];
}

/* Points the level at `depth` to the bucket of candidates that its placed neighbours select. */
static inline void enter(DepthFirst *self, u32 depth) {
  const Step *step = self->plan->steps + depth;
  const Table *table = step->table;
  u32 bucket = 0;
  for (int key = table->keys; key-- > 0;)
    bucket = prepend_key(table, shown_to(self, step, table->key_side[key]), bucket);
  self->levels[depth].next = table->candidates + table->start[bucket];
  self->levels[depth].end = table->candidates + table->start[bucket + 1];
}

static inline u64 cost_of(const Step *step, const Candidate *candidate) {
  return step->table->costs ? step->table->costs[candidate - step->table->candidates] : 0;
}

/* Returns whether a candidate from the step's bucket is in stock and keeps every other rule. */
static inline bool allowed(const DepthFirst *self, const Step *step, const Candidate *candidate) {
  const Instance *instance = self->plan->instance;
  if (!self->stock[candidate->kind] || (self->budget - cost_of(step, candidate)) & OVERDRAWN)
    return false;
  if (step->forced != NONE && step->forced != candidate->tile) return false;
  if (step->due != NONE && self->stock[step->due] != (candidate->kind == step->due)) return false;
  const u32 *colours = instance->colour + 4 * candidate->tile;
  for (int side = 0, sides = step->table->unchecked; sides; side++, sides >>= 1)
    if (sides & 1 && !colours_fit(instance, colours[side], shown_to(self, step, side)))
      return false;
  return true;
}

static Outcome depth_first_advance(Search *search, Progress *progress, u64 until) {
  DepthFirst *self = (DepthFirst *)search;
  const Instance *instance = self->plan->instance;
  const Step *steps = self->plan->steps;
  u64 rejections = until > progress->placements ? REJECTIONS * (until - progress->placements) : 0;
  while (progress->placements < until) {
    Level *level = self->levels + self->depth;
    if (level->next == level->end) {
      if (!self->depth) return EXHAUSTED;
      const Candidate *lifted = self->levels[--self->depth].next - 1;
      self->stock[lifted->kind]++;
      self->budget += cost_of(steps + self->depth, lifted);
      continue;
    }
    const Candidate *candidate = level->next++;
    if (!allowed(self, steps + self->depth, candidate)) {
      if (!--rejections) break;
      continue;
    }
    progress->placements++;
    if (self->depth + 1 < instance->cells) {
      self->stock[candidate->kind]--;
      self->budget -= cost_of(steps + self->depth, candidate);
      level->colours = instance->colour + 4 * candidate->tile;
      enter(self, ++self->depth);
      continue;
    }
    tally(progress, 1);
    if (progress->counting) continue;
    for (u32 depth = 0; depth < instance->cells; depth++)
      progress->board[steps[depth].cell] = self->levels[depth].next[-1].tile;
    return FOUND;
  }
  return PAUSED;
}

static void depth_first_free(Search *search) {
  DepthFirst *self = (DepthFirst *)search;
  FREE_ALL(self->levels, self->stock, self);
}

Search *depth_first_new(const Plan *plan) {
  const Instance *instance = plan->instance;
  DepthFirst *self = malloc(sizeof *self);
  if (!self) return NULL;
  *self = (DepthFirst){{depth_first_advance, depth_first_free}, plan, .budget = instance->budget};
  self->levels = calloc(instance->cells, sizeof *self->levels);
  self->stock = malloc(instance->kinds * sizeof *self->stock);
  if (!self->levels || !self->stock) {
    depth_first_free(&self->search);
    return NULL;
  }
  memcpy(self->stock, instance->stock, instance->kinds * sizeof(u32));
  enter(self, 0);
  return &self->search;
}
