/* A sweep in vector registers, for boards of up to about a hundred pieces.
 *
 * A register holds the same byte of 64 partial boards, one in each of its lanes. The tables of a
 * small board fit in registers too, so one instruction looks up a byte for all 64. Only an engine
 * with a stepper can do that. The others sweep in another way, and find the same boards. */
#include "lanes.h"

static void trace_board(const Lanes *lanes, u32 state, u32 *board) {
  const Plan *plan = lanes->packing->plan;
  for (u32 depth = plan->instance->cells; depth-- > 0;) {
    const LaneLevel *level = lanes->levels + depth + 1;
    board[plan->steps[depth].cell] = lanes->filters[depth].tile[level->candidate[state]];
    state = LANES * (u32)level->block[state] + level->lane[state];
  }
}

/* Depth first, but a level of boards at a time: fill the next level, go down, and come back for
 * more when that one is spent. */
Outcome lanes_advance(Search *search, Progress *progress, u64 until) {
  Lanes *lanes = (Lanes *)search;
  const u32 cells = lanes->packing->plan->instance->cells;
  while (progress->placements < until) {
    LaneLevel *level = lanes->levels + lanes->depth;
    if (level->next >= level->count) {
      level->next = level->count = 0;
      if (lanes->top == cells) return EXHAUSTED;
      lanes->depth = lanes->depth == lanes->top ? ++lanes->top : lanes->depth - 1;
    } else if (lanes->depth < cells) {
      lanes->packing->plan->instance->engine->stepper->step(lanes, progress);
      /* A count lets a level fill up from many batches, so that no lanes are idle. A board can be
       * traced only while its ancestors are still there. */
      lanes->depth += level[1].count >= (progress->counting ? ROOM : 1);
    } else if (progress->counting) {
      tally(progress, level->next = level->count);
    } else {
      tally(progress, 1);
      trace_board(lanes, level->next++, progress->board);
      return FOUND;
    }
  }
  return PAUSED;
}
