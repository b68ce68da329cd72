/* The size of the tree of a dive along lines. */
#include <math.h>

#include "lines.h"

/* Runs the dive, but begins only so many lines of each depth as the population. The plain tree's
 * sizes say what share that is. If it takes far longer than their sample, they are left as is. */
bool sample_lines(Packing *packing, u32 population, u64 seed, double *sizes) {
  Lines *lines = (Lines *)lines_new(packing);
  if (!lines) return false;
  const u32 cells = packing->plan->instance->cells;
  LineLevel *const first = lines->levels + 1, *const end = lines->levels + cells;
  double scale = 1;
  for (LineLevel *line = first; line < end; line = line->head + 1) {
    const double expected = sizes[line - first] / scale;
    if (expected > population) scale /= line->odds = population / expected;
    line->credit = random_share(&seed);
  }
  double sampled = 1;
  for (u32 depth = 0; depth < cells; depth++) sampled += fmin(sizes[depth], population);
  Progress progress = {.counting = true};
  if (lines_advance(&lines->search, &progress, (u64)(20 * sampled)) == EXHAUSTED) {
    scale = 1;
    for (const LineLevel *level = lines->levels; level < end; level++) {
      if (level->head) scale /= level->odds;
      sizes[level - lines->levels] = level->placements ? scale * (double)level->placements : 0;
    }
    /* The last size is that of the boards, so lines with a piece twice are booked before it. */
    const double boards = progress.boards[0] ? scale * (double)progress.boards[0] : 0;
    if (cells > 1) sizes[cells - 2] += sizes[cells - 1] - boards;
    sizes[cells - 1] = boards;
  }
  lines->search.free(&lines->search);
  return true;
}
