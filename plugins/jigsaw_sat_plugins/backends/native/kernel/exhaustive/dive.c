/* Plain backtracking with an explicit stack. Its memory is linear in the board and it goes deep
 * at once, so it suits large boards and a quick first solution. */
#include "../kernel.h"

typedef struct {
  const Candidate *next, *end; /* the placed candidate is next[-1] */
  const u32 *colours;          /* of the placed tile */
} DiveLevel;

typedef struct {
  Search search;
  const Plan *plan;
  DiveLevel *levels;
  u32 *stock;
  u64 budget;
  u32 depth;
} Dive;

static inline u32 shown_to(const Dive *dive, const Step *step, int side) {
  return dive->levels[step->earlier[side]].colours[side ^ 2];
}

static inline void enter(Dive *dive, u32 depth) {
  const Step *step = dive->plan->steps + depth;
  const Table *table = step->table;
  u32 bucket = 0;
  for (int key = table->keys; key-- > 0;)
    bucket = prepend_key(table, shown_to(dive, step, table->key_side[key]), bucket);
  dive->levels[depth].next = table->candidates + table->start[bucket];
  dive->levels[depth].end = table->candidates + table->start[bucket + 1];
}

static inline u64 cost_of(const Step *step, const Candidate *candidate) {
  return step->table->costs ? step->table->costs[candidate - step->table->candidates] : 0;
}

static inline bool allowed(const Dive *dive, const Step *step, const Candidate *candidate) {
  const Instance *instance = dive->plan->instance;
  if (!dive->stock[candidate->kind] || (dive->budget - cost_of(step, candidate)) & OVERDRAWN)
    return false;
  if (step->forced != NONE && step->forced != candidate->tile) return false;
  if (step->due != NONE && dive->stock[step->due] != (candidate->kind == step->due)) return false;
  const u32 *colours = instance->colour + 4 * candidate->tile;
  for (int side = 0, sides = step->table->unchecked; sides; side++, sides >>= 1)
    if (sides & 1 && !colours_fit(instance, colours[side], shown_to(dive, step, side)))
      return false;
  return true;
}

static Outcome dive_advance(Search *search, Progress *progress, u64 until) {
  Dive *dive = (Dive *)search;
  const Instance *instance = dive->plan->instance;
  const Step *steps = dive->plan->steps;
  /* A bucket may hold thousands of used-up tiles, so rejections also bring the pause nearer. */
  u64 rejections = until > progress->placements ? 8 * (until - progress->placements) : 0;
  while (progress->placements < until) {
    DiveLevel *level = dive->levels + dive->depth;
    if (level->next == level->end) {
      if (!dive->depth) return EXHAUSTED;
      const Candidate *lifted = dive->levels[--dive->depth].next - 1;
      dive->stock[lifted->kind]++;
      dive->budget += cost_of(steps + dive->depth, lifted);
      continue;
    }
    const Candidate *candidate = level->next++;
    if (!allowed(dive, steps + dive->depth, candidate)) {
      if (!--rejections) break;
      continue;
    }
    progress->placements++;
    if (dive->depth + 1 < instance->cells) {
      dive->stock[candidate->kind]--;
      dive->budget -= cost_of(steps + dive->depth, candidate);
      level->colours = instance->colour + 4 * candidate->tile;
      enter(dive, ++dive->depth);
      continue;
    }
    tally(progress, 1);
    if (progress->counting) continue;
    for (u32 depth = 0; depth < instance->cells; depth++)
      progress->board[steps[depth].cell] = dive->levels[depth].next[-1].tile;
    return FOUND;
  }
  return PAUSED;
}

static void dive_free(Search *search) {
  Dive *dive = (Dive *)search;
  free(dive->levels);
  free(dive->stock);
  free(dive);
}

Search *dive_new(const Plan *plan) {
  const Instance *instance = plan->instance;
  Dive *dive = malloc(sizeof *dive);
  if (!dive) return NULL;
  *dive = (Dive){{0}, plan, calloc(instance->cells, sizeof(DiveLevel)),
                 malloc(instance->kinds * sizeof(u32)), instance->budget, 0};
  if (!dive->levels || !dive->stock) {
    dive_free(&dive->search);
    return NULL;
  }
  memcpy(dive->stock, instance->stock, instance->kinds * sizeof(u32));
  enter(dive, 0);
  dive->search = (Search){dive_advance, dive_free};
  return &dive->search;
}
