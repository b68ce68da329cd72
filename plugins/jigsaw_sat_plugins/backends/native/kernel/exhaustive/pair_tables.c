/* A batched search that lays two pieces at once, from tables of the pairs that fit the seams
 * around.
 *
 * Most pairs in a bucket have a piece that is used up, but vector instructions test sixteen as fast
 * as one. So every other level of the tree is never made. It needs an engine with `pair_loops`. */
#include "pair_tables.h"

typedef struct {
  Search search;
  const Packing *packing;
  PairLevel *levels, *level;
  u32 boards; /* full ones, after the last stage, that are yet to be given */
} PairSearch;

/* Returns whether an offer's first entry keeps the rules that few steps have: a forced tile, a due
 * kind and the budget. */
static bool is_allowed(const Packing *packing, const PairLevel *level, Offer offer) {
  const Stage *stage = level->stage;
  State child = level->states[OFFER_STATE(offer) / sizeof child];
  for (int i = 0; i < 4; i++) child.words[i] += stage->changes[FIRST_ENTRY(offer)].words[i];
  for (u32 i = 0; i < stage->steps; i++) {
    const Step *step = packing->plan->steps + stage->depth + i;
    if (step->forced != NONE && step->forced != stage->tiles[FIRST_ENTRY(offer)][i]) return false;
    if (step->due == NONE) continue;
    const Packed due = packing->fields[step->due];
    if (child.bytes[due.byte] & due.mask) return false;
  }
  return !packing->plan->instance->budgeted || !(child.words[0] & OVERDRAWN);
}

/* Fills a level's queue with the offers of its `count` states, less any entry that breaks a
 * rule. */
static void open_level(const Packing *packing, PairLevel *level, u32 count) {
  packing->plan->instance->engine->pair_loops->make_offers(packing, level, count);
  bool has_rules = false;
  for (u32 i = 0; i < level->stage->steps; i++) {
    const Step *step = packing->plan->steps + level->stage->depth + i;
    has_rules |= step->forced != NONE || step->due != NONE || step->table->costs;
  }
  if (!has_rules) return;
  Offer *kept = level->queue;
  for (const Offer *offer = level->queue; offer < level->end; offer++) {
    Offer allowed = *offer;
    for (Offer rest = allowed; OFFER_ENTRIES(rest); rest &= rest - 1)
      allowed ^= (Offer)!is_allowed(packing, level, rest) << lowest_bit(rest);
    *kept = allowed;
    kept += OFFER_ENTRIES(allowed) != 0;
  }
  level->end = kept;
}

/* Writes the board of a child of the last stage, by following its ancestors back. */
static void trace_board(const PairSearch *self, u32 child, u32 *board) {
  const Step *steps = self->packing->plan->steps;
  for (const PairLevel *level = self->level;; level--) {
    const Offer offer = level->taken[child];
    for (u32 i = 0; i < level->stage->steps; i++)
      board[steps[level->stage->depth + i].cell] = level->stage->tiles[FIRST_ENTRY(offer)][i];
    if (level == self->levels) return;
    child = OFFER_STATE(offer) / sizeof(State);
  }
}

static Outcome pair_tables_advance(Search *search, Progress *progress, u64 until) {
  PairSearch *self = (PairSearch *)search;
  const Packing *packing = self->packing;
  while (!self->boards) {
    PairLevel *level = self->level;
    if (progress->placements >= until) return PAUSED;
    if (level->next == level->end) {
      if (level == self->levels) return EXHAUSTED;
      self->level--;
      continue;
    }
    const u32 count = packing->plan->instance->engine->pair_loops->make_children(level);
    progress->placements += count * level->stage->steps;
    if (level[1].stage->steps) open_level(packing, ++self->level, count);
    else if (progress->counting) tally(progress, count);
    else self->boards = count;
  }
  tally(progress, 1);
  trace_board(self, --self->boards, progress->board);
  return FOUND;
}

static void pair_tables_free(Search *search) {
  PairSearch *self = (PairSearch *)search;
  for (PairLevel *level = self->levels; level && level->queue; level++) free(level->queue);
  FREE_ALL(self->levels, self);
}

Search *pair_tables_new(Packing *packing) {
  if (!packing->stages && !(packing->stages = stages_new(packing))) return NULL;
  PairSearch *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  PairLevel *level = calloc((size_t)packing->plan->instance->cells + 2, sizeof *level);
  *self = (PairSearch){{pair_tables_advance, pair_tables_free}, packing, level, level, 0};
  for (const Stage *stage = packing->stages;; stage++, level++) {
    const size_t offers = (size_t)ROOM * (stage->longest + 1);
    const size_t bytes = offers * sizeof(Offer) + (ROOM + 1) * sizeof(State);
    if (!level || !(level->queue = malloc(bytes))) {
      pair_tables_free(&self->search);
      return NULL;
    }
    level->stage = stage;
    level->states = aligned_states(level->queue + offers);
    if (!stage->steps) break;
  }
  memcpy(self->levels->states, packing->root, sizeof(State));
  open_level(packing, self->levels, 1);
  return &self->search;
}
