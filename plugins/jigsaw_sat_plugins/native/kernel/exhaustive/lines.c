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
static inline u64 following(const Frame *before, const u64 *by_link) {
  const u8 *wants = (const u8 *)before->entries + before->onward;
  u64 tiles = 0, rest = before->reach;
  do /* few sets are larger than four, so this saves a guess */
    for (int i = 0; i < 4; i++, rest &= rest - 1)
      tiles |= by_link[wants[sizeof(Entry) * lowest_bit(rest | (u64)1 << NO_EDGE)]];
  while (rest);
  return tiles;
}

/* Looks along a line from one frame down to another, which is left out. False if it is blocked. */
static inline bool look(const Lines *lines, Frame *frame, const Frame *end) {
  for (; frame > end; frame--) {
    const size_t colour = frame->colour = *frame->wall, row = lines->colours * colour;
    frame->entries = frame->rack + EDGES * colour;
    frame->leading = frame->showing[frame->onward] + row;
    u64 reach = lines->stock[colour] & frame->domain[colour];
    for (u32 sides = frame->others; sides; sides &= sides - 1)
      reach &= frame->showing[lowest_bit(sides)][row + *frame->wanted[lowest_bit(sides)]];
    if (!frame->is_head) reach &= following(frame + 1, frame->showing[frame->link] + row);
    if (!(frame->reach = reach)) return false;
  }
  return true;
}

static inline void flip_edges(Lines *lines, const Supply *supply) {
  for (int i = 0; i < 4; i++) lines->stock[supply->colour[i]] ^= supply->bits[i];
}

/* Takes the tiles up to this frame from the stock. False if one is used twice, or is too dear. */
static inline bool lay_until(Lines *lines, const Frame *end) {
  const Instance *instance = lines->plan->instance;
  Frame *frame = lines->laid;
  for (; frame < end; frame++) {
    Supply *supply = lines->supplies + frame->chosen.kind;
    if (!supply->copies) break;
    if (instance->budgeted) {
      const u64 left = lines->budget - step_cost(instance, frame->step, frame->chosen.tile);
      if (left & OVERDRAWN) break;
      lines->budget = left;
    }
    if (!--supply->copies) flip_edges(lines, supply);
  }
  lines->laid = frame;
  return frame == end;
}

/* Puts back the tiles from this frame on. */
static inline void lift_from(Lines *lines, const Frame *first) {
  const Instance *instance = lines->plan->instance;
  Frame *frame = lines->laid;
  while (frame > first) {
    Supply *supply = lines->supplies + (--frame)->chosen.kind;
    if (instance->budgeted) lines->budget += step_cost(instance, frame->step, frame->chosen.tile);
    if (!supply->copies++) flip_edges(lines, supply);
  }
  lines->laid = frame;
}

/* Takes a choice's first tile, and goes on to the head of its line. The tiles that it passes over
 * become choices. Returns the next line's first frame, or NULL if the stock has lost a tile on the
 * way since we looked. */
static inline Frame *choose_line(Lines *lines, Choice choice, u64 *placements) {
  Choice *top = lines->top;
  Frame *frame = choice.frame;
  for (u64 tiles = choice.tiles; tiles; frame++) {
    const Entry *entry = frame->entries + lowest_bit(tiles);
    frame->chosen = *entry;
    frame->placements++;
    ++*placements;
    *top = (Choice){frame, tiles & (tiles - 1)};
    lines->top = top += top->tiles != 0;
    if (frame->is_head) return frame + 1;
    tiles = frame[1].reach & lines->stock[frame[1].colour] &
            frame[1].leading[entry->wants[frame->link]];
  }
  return NULL;
}

/* The lines before this one have their tiles. Opens it, unless it or the next is blocked. */
static inline void open_line(Lines *lines, Frame *line) {
  if (!look(lines, line->unseen, line - 1) || !lay_until(lines, line)) return;
  const Frame *next = line->head + 1;
  if (!look(lines, next->head, next->unseen) || (line->credit += line->odds) < 1) return;
  line->credit--;
  *lines->top++ = (Choice){line, line->reach & lines->stock[line->colour]};
}

Outcome lines_advance(Search *search, Progress *progress, u64 until) {
  Lines *lines = (Lines *)search;
  const Frame *end = lines->frames + lines->plan->instance->cells;
  while (progress->placements < until) {
    if (lines->top == lines->choices) {
      if (lines->opening == lines->openings) return EXHAUSTED;
      lines->frames->entries = --lines->opening;
      *lines->top++ = (Choice){lines->frames, 1};
    }
    const Choice choice = *--lines->top;
    lift_from(lines, choice.frame);
    Frame *line = choose_line(lines, choice, &progress->placements);
    if (!line) continue;
    if (line < end) open_line(lines, line);
    else if (lay_until(lines, end)) {
      tally(progress, 1);
      if (progress->counting) continue;
      for (const Frame *frame = lines->frames; frame < end; frame++)
        progress->board[frame->step->cell] = frame->chosen.tile;
      return FOUND;
    }
  }
  return PAUSED;
}
