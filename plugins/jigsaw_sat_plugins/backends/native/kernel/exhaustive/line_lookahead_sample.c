/* Estimates the size of the tree of a search with line look-ahead. */
#include <math.h>

#include "line_lookahead.h"

/* A sample may make this many times the placements of the plain tree's sample. Chosen by trial. */
enum { MOST_EFFORT = 20 };

/* Replaces the plain tree's `sizes` with estimates for this method. Returns false without memory.
 *
 * It runs the search, but begins only about `population` lines at each depth. The plain sizes say
 * what share that is. If the run takes far longer than their sample did, they are left
 * unchanged. */
bool sample_line_lookahead(Packing *packing, u32 population, u64 seed, double *sizes) {
  LineSearch *self = (LineSearch *)line_lookahead_new(packing);
  if (!self) return false;
  const u32 cells = packing->plan->instance->cells;
  LineLevel *const first = self->levels + 1, *const end = self->levels + cells;
  double scale = 1;
  for (LineLevel *line = first; line < end; line = line->head + 1) {
    const double expected = sizes[line - first] / scale;
    if (expected > population) scale /= line->chance = population / expected;
    line->credit = random_share(&seed);
  }
  double sampled = 1;
  for (u32 depth = 0; depth < cells; depth++) sampled += fmin(sizes[depth], population);
  Progress progress = {.counting = true};
  if (line_lookahead_advance(&self->search, &progress, (u64)(MOST_EFFORT * sampled)) == EXHAUSTED) {
    scale = 1;
    for (const LineLevel *level = self->levels; level < end; level++) {
      if (level->head) scale /= level->chance;
      sizes[level - self->levels] = level->placements ? scale * (double)level->placements : 0;
    }
    /* The last size is that of the boards, so lines with a piece twice are booked before it. */
    const double boards = progress.boards[0] ? scale * (double)progress.boards[0] : 0;
    if (cells > 1) sizes[cells - 2] += sizes[cells - 1] - boards;
    sizes[cells - 1] = boards;
  }
  self->search.free(&self->search);
  return true;
}
