/* A batched search in SIMD lanes, for boards of up to about a hundred pieces.
 *
 * A register holds the same byte of 64 partial boards, one in each of its lanes. The tables of a
 * small board fit in registers too, so one instruction looks up a byte for all 64. It needs an
 * engine with `lane_loops`. Other engines use another method, and find the same boards. */
#include "simd_lanes.h"

/* Writes the board of a state of the last level, by following its ancestors back. */
static void trace_board(const SimdLanes *self, u32 state, u32 *board) {
  const Plan *plan = self->packing->plan;
  for (u32 depth = plan->instance->cells; depth-- > 0;) {
    const LaneLevel *level = self->levels + depth + 1;
    board[plan->steps[depth].cell] = self->filters[depth].tile[level->candidate[state]];
    state = LANES * (u32)level->block[state] + level->lane[state];
  }
}

/* Advances the search depth first, but a level of partial boards at a time: it fills the next
 * level, descends, and comes back for more when that one is spent. */
Outcome simd_lanes_advance(Search *search, Progress *progress, u64 until) {
  SimdLanes *self = (SimdLanes *)search;
  const u32 cells = self->packing->plan->instance->cells;
  while (progress->placements < until) {
    LaneLevel *level = self->levels + self->depth;
    if (level->next >= level->count) {
      level->next = level->count = 0;
      if (self->top == cells) return EXHAUSTED;
      self->depth = self->depth == self->top ? ++self->top : self->depth - 1;
    } else if (self->depth < cells) {
      self->packing->plan->instance->engine->lane_loops->step(self, progress);
      /* A count lets a level fill up from many batches, so that no lanes are idle. A board can be
       * traced only while its ancestors are still there. */
      self->depth += level[1].count >= (progress->counting ? ROOM : 1);
    } else if (progress->counting) {
      tally(progress, level->next = level->count);
    } else {
      tally(progress, 1);
      trace_board(self, level->next++, progress->board);
      return FOUND;
    }
  }
  return PAUSED;
}
