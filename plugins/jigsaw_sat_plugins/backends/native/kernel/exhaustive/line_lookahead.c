/* A depth-first search that looks ahead along a line of cells before it lays any of them. It is for
 * boards on which few tiles fit two given sides.
 *
 * A line's first cell is its head. Each later cell has one earlier neighbour in the line, and each
 * cell has a wall: a neighbour that was laid before the line. Most starts of a line die a few cells
 * on. So we first propagate bit sets of tiles along it, which is directional arc consistency on a
 * chain. Then we choose its tiles from the far end back, where all choices lead to the head.
 *
 * Where a square grows by a row and a column in turn, a new column is the wall of the next column.
 * We look along that one at once, since if it can't be filled, no row in between need be tried. */
#include "line_lookahead.h"

/* Returns the set of this step's tiles that fit some tile that the step `before` can reach.
 * `by_link` has this step's tiles by the colour that they show to that one. */
static inline u64 following(const LineLevel *before, const u64 *by_link) {
  const u8 *wants = (const u8 *)before->entries + before->onward;
  u64 tiles = 0, rest = before->reach;
  do /* few sets are larger than UNROLLED, so this saves a mispredicted branch */
    for (int i = 0; i < UNROLLED; i++, rest &= rest - 1)
      tiles |= by_link[wants[sizeof(Entry) * lowest_bit(rest | (u64)1 << NO_EDGE)]];
  while (rest);
  return tiles;
}

/* Computes `reach` for the levels from `level` down to `end`, which is left out. Returns false if
 * some cell is left with no tile. */
static inline bool look_along(const LineSearch *self, LineLevel *level, const LineLevel *end) {
  for (; level > end; level--) {
    const size_t colour = level->colour = *level->wall, row = self->colours * colour;
    level->entries = level->wall_entries + EDGES * colour;
    level->leading = level->showing[level->onward] + row;
    u64 reach = self->stock[colour] & level->domain[colour];
    for (u32 sides = level->others; sides; sides &= sides - 1)
      reach &= level->showing[lowest_bit(sides)][row + *level->wanted[lowest_bit(sides)]];
    if (!level->is_head) reach &= following(level + 1, level->showing[level->link] + row);
    if (!(level->reach = reach)) return false;
  }
  return true;
}

/* Toggles a kind's edges in the stock's bit sets, when its last copy leaves or returns. */
static inline void flip_edges(LineSearch *self, const Kind *kind) {
  for (int i = 0; i < 4; i++) self->stock[kind->colour[i]] ^= kind->bits[i];
}

/* Takes the chosen tiles of the levels before `end` from the stock. Returns false if one is out of
 * stock, or overdraws the budget. */
static inline bool lay_until(LineSearch *self, const LineLevel *end) {
  const Instance *instance = self->plan->instance;
  LineLevel *level = self->laid;
  for (; level < end; level++) {
    Kind *kind = self->kinds + level->chosen.kind;
    if (!kind->copies) break;
    if (instance->budgeted) {
      const u64 left = self->budget - step_cost(instance, level->step, level->chosen.tile);
      if (left & OVERDRAWN) break;
      self->budget = left;
    }
    if (!--kind->copies) flip_edges(self, kind);
  }
  self->laid = level;
  return level == end;
}

/* Returns to the stock the laid tiles of the levels from `first` on. */
static inline void lift_from(LineSearch *self, const LineLevel *first) {
  const Instance *instance = self->plan->instance;
  LineLevel *level = self->laid;
  while (level > first) {
    Kind *kind = self->kinds + (--level)->chosen.kind;
    if (instance->budgeted) self->budget += step_cost(instance, level->step, level->chosen.tile);
    if (!kind->copies++) flip_edges(self, kind);
  }
  self->laid = level;
}

/* Chooses a tile for each cell from a choice's level to the head of its line, and pushes the
 * alternatives as choices. Returns the next line's first level, or NULL if the stock has lost a
 * needed tile since the look-ahead. */
static inline LineLevel *choose_line(LineSearch *self, Choice choice, u64 *placements) {
  Choice *top = self->top;
  LineLevel *level = choice.level;
  for (u64 tiles = choice.tiles; tiles; level++) {
    const Entry *entry = level->entries + lowest_bit(tiles);
    level->chosen = *entry;
    level->placements++;
    ++*placements;
    *top = (Choice){level, tiles & (tiles - 1)};
    self->top = top += top->tiles != 0;
    if (level->is_head) return level + 1;
    tiles = level[1].reach & self->stock[level[1].colour] &
            level[1].leading[entry->wants[level->link]];
  }
  return NULL;
}

/* Pushes the first choice of a line, unless the look-ahead finds it or the next line blocked. The
 * lines before it must have their tiles chosen. */
static inline void open_line(LineSearch *self, LineLevel *line) {
  if (!look_along(self, line->unseen, line - 1) || !lay_until(self, line)) return;
  const LineLevel *next = line->head + 1;
  if (!look_along(self, next->head, next->unseen) || (line->credit += line->chance) < 1) return;
  line->credit--;
  *self->top++ = (Choice){line, line->reach & self->stock[line->colour]};
}

Outcome line_lookahead_advance(Search *search, Progress *progress, u64 until) {
  LineSearch *self = (LineSearch *)search;
  const LineLevel *end = self->levels + self->plan->instance->cells;
  while (progress->placements < until) {
    if (self->top == self->choices) {
      if (self->opening == self->openings) return EXHAUSTED;
      self->levels->entries = --self->opening;
      *self->top++ = (Choice){self->levels, 1};
    }
    const Choice choice = *--self->top;
    lift_from(self, choice.level);
    LineLevel *line = choose_line(self, choice, &progress->placements);
    if (!line) continue;
    if (line < end) open_line(self, line);
    else if (lay_until(self, end)) {
      tally(progress, 1);
      if (progress->counting) continue;
      for (const LineLevel *level = self->levels; level < end; level++)
        progress->board[level->step->cell] = level->chosen.tile;
      return FOUND;
    }
  }
  return PAUSED;
}
