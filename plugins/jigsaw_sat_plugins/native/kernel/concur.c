/* Looks for a board of pieces that are known by their corners, as 2×2 pieces of text art are. The
 * method is "divide and concur" (Gravel and Elser), iterated by relaxed reflections.
 *
 * Each cell holds a belief in each symbol at each of its corners. A board needs two things, each of
 * which is easy alone: the cells hold just the pieces that there are, and cells agree where they
 * meet. A round deals the pieces out as the beliefs would have them. Then it moves each belief by
 * the gap between what was dealt and what the cells around that corner ask for. A disagreement that
 * lasts thus builds up until it breaks, so the search does not get stuck. It proves nothing. */
#include <math.h>

#include "concur.h"

static bool is_faulty(const Concur *concur, u32 cell) {
  const Instance *instance = concur->instance;
  const u32 tile = concur->board[cell];
  for (int side = 0; side < 4 && tile < instance->tiles; side++) {
    const u32 beside = cell_beside(instance, cell, side);
    if (beside == NONE || concur->board[beside] == instance->tiles) continue;
    const u32 facing = instance->colour[4 * concur->board[beside] + (side ^ 2)];
    if (!colours_fit(instance, instance->colour[4 * tile + side], facing)) return true;
  }
  return tile == instance->tiles;
}

/* Always finds a board: the best of these rounds, less its pieces that have a mismatch. */
static Outcome concur_advance(Search *search, Progress *progress, u64 until) {
  Concur *concur = (Concur *)search;
  const u32 cells = concur->instance->cells, empty = concur->instance->tiles;
  u32 fewest = NONE;
  do {
    concur->instance->engine->concur_round(concur);
    progress->placements += cells;
    u32 faults = 0;
    for (u32 cell = 0; cell < cells && faults < fewest; cell++) faults += is_faulty(concur, cell);
    if (faults >= fewest) continue;
    fewest = faults;
    for (u32 cell = 0; cell < cells; cell++)
      progress->board[cell] = is_faulty(concur, cell) ? empty : concur->board[cell];
  } while (fewest && progress->placements < until);
  return FOUND;
}

static void concur_free(Search *search) {
  Concur *concur = (Concur *)search;
  void *parts[] = {concur->beliefs, concur->doubts, concur->corners, concur->deal.costs,
                   concur->deal.exits, concur};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) free(parts[i]);
}

static void fill_tables(Concur *concur) {
  const Instance *instance = concur->instance;
  const u32 symbols = concur->settings.symbols;
  float copies[MOST_SYMBOLS] = {0};
  memset(concur->first_tile, 0xFF, sizeof concur->first_tile);
  for (u32 tile = 0; tile < instance->tiles; tile++) {
    const u32 kind = instance->kind_of[tile];
    for (int corner = 0; corner < 4 && concur->first_tile[kind] == NONE; corner++)
      copies[concur->corners[4 * tile + corner]] += (float)instance->stock[kind];
    concur->next_tile[tile] = concur->first_tile[kind];
    concur->first_tile[kind] = tile;
    for (u32 at = 0; at < concur->points; at++) PLANE(floors, tile)[at] = INT16_MAX;
  }
  for (u32 symbol = 0; symbol < symbols; symbol++)
    concur->weights[symbol] = powf(4.0f * instance->cells / symbols / fmaxf(copies[symbol], 1),
                                   concur->settings.rarity);
  for (u32 cell = 0; cell < instance->cells; cell++) {
    const u32 at = point_of(concur, cell);
    const u32 *range = instance->domain_start + instance->domain_of[cell];
    for (u32 i = range[0]; i < range[1]; i++)
      PLANE(floors, instance->domain_tiles[i])[at] = INT16_MIN;
    concur->is_cell[at] = 1;
    for (int corner = 0; corner < 4; corner++) concur->shares[at + concur->offset[corner]]++;
    for (u32 plane = 0; plane < 4 * symbols; plane++)
      PLANE(beliefs, plane)[at] = (float)random_share(&concur->settings.seed) / 10;
  }
  for (u32 at = 0; at < concur->points; at++) concur->shares[at] = 1 / concur->shares[at];
}

Search *concur_new(const Instance *instance, const u32 *corners, ConcurSettings settings) {
  const u32 across = instance->columns + 1, down = instance->cells / instance->columns + 1;
  const u32 points = across * down, width = (instance->kinds + 15) / 16 * 16;
  const size_t symbols = settings.symbols, tiles = instance->tiles;
  Concur *concur = calloc(1, sizeof *concur);
  if (!concur) return NULL;
  *concur = (Concur){{concur_advance, concur_free}, instance, settings, points,
                     {0, 1, across + 1, across},
                     .deal = {instance->cells, instance->kinds, width, instance->stock}};
  concur->beliefs = calloc((5 * symbols + 2) * points, sizeof(float));
  concur->doubts = malloc((4 * symbols + tiles + 1) * points * sizeof(int16_t));
  concur->corners = malloc((5 * tiles + instance->cells) * sizeof(u32));
  concur->deal.costs = calloc((size_t)instance->cells * width, sizeof(int16_t));
  concur->deal.exits = malloc((size_t)instance->kinds * width * sizeof(int));
  if (!concur->beliefs || !concur->doubts || !concur->corners || !concur->deal.costs ||
      !concur->deal.exits) {
    concur_free(&concur->search);
    return NULL;
  }
  concur->wishes = PLANE(beliefs, 4 * symbols);
  concur->is_cell = PLANE(wishes, symbols);
  concur->shares = PLANE(is_cell, 1);
  concur->floors = PLANE(doubts, 4 * symbols);
  concur->cheapest = PLANE(floors, tiles);
  concur->next_tile = concur->corners + 4 * tiles;
  concur->board = concur->next_tile + tiles;
  memcpy(concur->corners, corners, 4 * tiles * sizeof *corners);
  for (u32 kind = instance->kinds; kind < width; kind++) concur->deal.prices[kind] = 1 << 19;
  fill_tables(concur);
  return &concur->search;
}
