/* A sweep that lays two pieces at once, from a table of the dominoes that fit the seams around.
 *
 * Most dominoes of a bucket have a piece that is used up, but a probe tests sixteen as fast as one.
 * So every other level of the tree is never made. Only an engine with a prober can do that. */
#include "dominoes.h"

typedef struct {
  Search search;
  const Packing *packing;
  DominoLevel *levels, *level;
  u32 boards; /* full ones, after the last stage, that are yet to be given */
} Dominoes;

/* The rules that few steps have. */
static bool is_allowed(const Packing *packing, const DominoLevel *level, Offer offer) {
  const Stage *stage = level->stage;
  State child = level->states[OFFER_STATE(offer) / sizeof child];
  for (int i = 0; i < 4; i++) child.words[i] += stage->changes[FIRST_MOVE(offer)].words[i];
  for (u32 i = 0; i < stage->steps; i++) {
    const Step *step = packing->plan->steps + stage->depth + i;
    if (step->forced != NONE && step->forced != stage->tiles[FIRST_MOVE(offer)][i]) return false;
    if (step->due == NONE) continue;
    const Packed due = packing->fields[step->due];
    if (child.bytes[due.byte] & due.mask) return false;
  }
  return !packing->plan->instance->budgeted || !(child.words[0] & OVERDRAWN);
}

/* Makes the offers of a level's partial boards. */
static void open_level(const Packing *packing, DominoLevel *level, u32 count) {
  packing->plan->instance->engine->prober->offer(packing, level, count);
  bool has_rules = false;
  for (u32 i = 0; i < level->stage->steps; i++) {
    const Step *step = packing->plan->steps + level->stage->depth + i;
    has_rules |= step->forced != NONE || step->due != NONE || step->table->costs;
  }
  if (!has_rules) return;
  Offer *kept = level->queue;
  for (const Offer *offer = level->queue; offer < level->end; offer++) {
    Offer allowed = *offer;
    for (Offer rest = allowed; OFFER_MOVES(rest); rest &= rest - 1)
      allowed ^= (Offer)!is_allowed(packing, level, rest) << lowest_bit(rest);
    *kept = allowed;
    kept += OFFER_MOVES(allowed) != 0;
  }
  level->end = kept;
}

static void trace_board(const Dominoes *dominoes, u32 child, u32 *board) {
  const Step *steps = dominoes->packing->plan->steps;
  for (const DominoLevel *level = dominoes->level;; level--) {
    const Offer offer = level->taken[child];
    for (u32 i = 0; i < level->stage->steps; i++)
      board[steps[level->stage->depth + i].cell] = level->stage->tiles[FIRST_MOVE(offer)][i];
    if (level == dominoes->levels) return;
    child = OFFER_STATE(offer) / sizeof(State);
  }
}

static Outcome dominoes_advance(Search *search, Progress *progress, u64 until) {
  Dominoes *dominoes = (Dominoes *)search;
  const Packing *packing = dominoes->packing;
  while (!dominoes->boards) {
    DominoLevel *level = dominoes->level;
    if (progress->placements >= until) return PAUSED;
    if (level->next == level->end) {
      if (level == dominoes->levels) return EXHAUSTED;
      dominoes->level--;
      continue;
    }
    const u32 count = packing->plan->instance->engine->prober->move(level);
    progress->placements += count * level->stage->steps;
    if (level[1].stage->steps) open_level(packing, ++dominoes->level, count);
    else if (progress->counting) tally(progress, count);
    else dominoes->boards = count;
  }
  tally(progress, 1);
  trace_board(dominoes, --dominoes->boards, progress->board);
  return FOUND;
}

static void dominoes_free(Search *search) {
  Dominoes *dominoes = (Dominoes *)search;
  for (DominoLevel *level = dominoes->levels; level && level->queue; level++) free(level->queue);
  free(dominoes->levels);
  free(dominoes);
}

Search *dominoes_new(Packing *packing) {
  if (!packing->stages && !(packing->stages = stages_new(packing))) return NULL;
  Dominoes *dominoes = calloc(1, sizeof *dominoes);
  if (!dominoes) return NULL;
  DominoLevel *level = calloc((size_t)packing->plan->instance->cells + 2, sizeof *level);
  *dominoes = (Dominoes){{dominoes_advance, dominoes_free}, packing, level, level, 0};
  for (const Stage *stage = packing->stages;; stage++, level++) {
    const size_t offers = (size_t)ROOM * (stage->longest + 1);
    const size_t bytes = offers * sizeof(Offer) + (ROOM + 1) * sizeof(State);
    if (!level || !(level->queue = malloc(bytes))) {
      dominoes_free(&dominoes->search);
      return NULL;
    }
    level->stage = stage;
    level->states = aligned_states(level->queue + offers);
    if (!stage->steps) break;
  }
  memcpy(dominoes->levels->states, packing->root, sizeof(State));
  open_level(packing, dominoes->levels, 1);
  return &dominoes->search;
}
