/* A dive that takes a line of cells at a time, for boards on which few tiles fit two given sides.
 *
 * Along a line, each cell has one neighbour in the line, and a wall that was laid before it. Most
 * starts of a line die a few cells on. So we first look along it, with sets of tiles in place of
 * single ones. Then we choose its tiles from the far end back, where all choices lead to the head.
 *
 * Where a square grows by a row and a column in turn, a new column is the wall of the next column.
 * We look along that one at once, since if it can't be filled, no row in between need be tried. */
#include "lines.h"

/* Of the tiles that the step before can reach, these are the ones that fit on to some. */
static inline u64 following(const LineLevel *before, const u64 *by_link) {
  const u8 *wants = (const u8 *)before->entries + before->onward;
  u64 tiles = 0, rest = before->reach;
  do /* few sets are larger than four, so this saves a guess */
    for (int i = 0; i < 4; i++, rest &= rest - 1)
      tiles |= by_link[wants[sizeof(Entry) * lowest_bit(rest | (u64)1 << NO_EDGE)]];
  while (rest);
  return tiles;
}

/* Looks along a line from one level down to another, which is left out. False if it is blocked. */
static inline bool look(const Lines *lines, LineLevel *level, const LineLevel *end) {
  for (; level > end; level--) {
    const size_t colour = level->colour = *level->wall, row = lines->colours * colour;
    level->entries = level->rack + EDGES * colour;
    level->leading = level->showing[level->onward] + row;
    u64 reach = lines->stock[colour] & level->domain[colour];
    for (u32 sides = level->others; sides; sides &= sides - 1)
      reach &= level->showing[lowest_bit(sides)][row + *level->wanted[lowest_bit(sides)]];
    if (!level->is_head) reach &= following(level + 1, level->showing[level->link] + row);
    if (!(level->reach = reach)) return false;
  }
  return true;
}

static inline void flip_edges(Lines *lines, const Kind *kind) {
  for (int i = 0; i < 4; i++) lines->stock[kind->colour[i]] ^= kind->bits[i];
}

/* Takes the tiles up to this level from the stock. False if one is used twice, or is too dear. */
static inline bool lay_until(Lines *lines, const LineLevel *end) {
  const Instance *instance = lines->plan->instance;
  LineLevel *level = lines->laid;
  for (; level < end; level++) {
    Kind *kind = lines->kinds + level->chosen.kind;
    if (!kind->copies) break;
    if (instance->budgeted) {
      const u64 left = lines->budget - step_cost(instance, level->step, level->chosen.tile);
      if (left & OVERDRAWN) break;
      lines->budget = left;
    }
    if (!--kind->copies) flip_edges(lines, kind);
  }
  lines->laid = level;
  return level == end;
}

/* Puts back the tiles from this level on. */
static inline void lift_from(Lines *lines, const LineLevel *first) {
  const Instance *instance = lines->plan->instance;
  LineLevel *level = lines->laid;
  while (level > first) {
    Kind *kind = lines->kinds + (--level)->chosen.kind;
    if (instance->budgeted) lines->budget += step_cost(instance, level->step, level->chosen.tile);
    if (!kind->copies++) flip_edges(lines, kind);
  }
  lines->laid = level;
}

/* Takes a choice's first tile, and goes on to the head of its line. The tiles that it passes over
 * become choices. Returns the next line's first level, or NULL if the stock has lost a tile on the
 * way since we looked. */
static inline LineLevel *choose_line(Lines *lines, Choice choice, u64 *placements) {
  Choice *top = lines->top;
  LineLevel *level = choice.level;
  for (u64 tiles = choice.tiles; tiles; level++) {
    const Entry *entry = level->entries + lowest_bit(tiles);
    level->chosen = *entry;
    level->placements++;
    ++*placements;
    *top = (Choice){level, tiles & (tiles - 1)};
    lines->top = top += top->tiles != 0;
    if (level->is_head) return level + 1;
    tiles = level[1].reach & lines->stock[level[1].colour] &
            level[1].leading[entry->wants[level->link]];
  }
  return NULL;
}

/* The lines before this one have their tiles. Opens it, unless it or the next is blocked. */
static inline void open_line(Lines *lines, LineLevel *line) {
  if (!look(lines, line->unseen, line - 1) || !lay_until(lines, line)) return;
  const LineLevel *next = line->head + 1;
  if (!look(lines, next->head, next->unseen) || (line->credit += line->odds) < 1) return;
  line->credit--;
  *lines->top++ = (Choice){line, line->reach & lines->stock[line->colour]};
}

Outcome lines_advance(Search *search, Progress *progress, u64 until) {
  Lines *lines = (Lines *)search;
  const LineLevel *end = lines->levels + lines->plan->instance->cells;
  while (progress->placements < until) {
    if (lines->top == lines->choices) {
      if (lines->opening == lines->openings) return EXHAUSTED;
      lines->levels->entries = --lines->opening;
      *lines->top++ = (Choice){lines->levels, 1};
    }
    const Choice choice = *--lines->top;
    lift_from(lines, choice.level);
    LineLevel *line = choose_line(lines, choice, &progress->placements);
    if (!line) continue;
    if (line < end) open_line(lines, line);
    else if (lay_until(lines, end)) {
      tally(progress, 1);
      if (progress->counting) continue;
      for (const LineLevel *level = lines->levels; level < end; level++)
        progress->board[level->step->cell] = level->chosen.tile;
      return FOUND;
    }
  }
  return PAUSED;
}
