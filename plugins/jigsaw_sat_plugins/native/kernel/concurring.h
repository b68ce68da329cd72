/* One round of divide and concur. Its loops are plain, for the compiler to turn into vector code.
 * An engine's file includes this, after it has defined VECTORS and CONCUR_ROUND. */
#include "concur.h"
#include "dealing.h"

/* Costs are whole numbers, so that vector registers hold many. Four of them must fit in 16 bits. */
enum { UNIT = 256, DEAREST = INT16_MAX / 4 };

VECTORS static void weigh_beliefs(Concur *concur) {
  const u32 points = concur->points;
  for (u32 plane = 0; plane < 4 * concur->settings.symbols; plane++) {
    const float *beliefs = PLANE(beliefs, plane), weight = UNIT * concur->weights[plane / 4];
    int16_t *restrict doubts = PLANE(doubts, plane);
    for (u32 at = 0; at < points; at++) {
      const int doubt = (int)(weight * (0.5f - beliefs[at]));
      doubts[at] = (int16_t)(doubt > DEAREST ? DEAREST : doubt < -DEAREST ? -DEAREST : doubt);
    }
  }
}

/* What each kind costs in each cell, in its best turn. */
VECTORS static void price_kinds(Concur *concur) {
  const u32 points = concur->points, columns = concur->instance->columns;
  const size_t width = concur->deal.width;
  int16_t *restrict cheapest = concur->cheapest;
  for (u32 kind = 0; kind < concur->instance->kinds; kind++) {
    for (u32 at = 0; at < points; at++) cheapest[at] = INT16_MAX;
    for (u32 tile = concur->first_tile[kind]; tile != NONE; tile = concur->next_tile[tile]) {
      const int16_t *a = DOUBTS(tile, 0), *b = DOUBTS(tile, 1), *c = DOUBTS(tile, 2);
      const int16_t *d = DOUBTS(tile, 3), *floor = PLANE(floors, tile);
      for (u32 at = 0; at < points; at++) {
        const int16_t sum = (int16_t)(a[at] + b[at] + c[at] + d[at]);
        const int16_t cost = sum > floor[at] ? sum : floor[at];
        cheapest[at] = cost < cheapest[at] ? cost : cheapest[at];
      }
    }
    int16_t *restrict cost = concur->deal.costs + kind;
    size_t place = 0;
    for (u32 row = 0; row < points - concur->offset[3]; row += columns + 1)
      for (u32 at = row; at < row + columns; at++, place += width) cost[place] = cheapest[at];
  }
}

/* Fills the board. A cell whose piece can't lie there in any turn is left empty. */
VECTORS static void deal_tiles(Concur *concur) {
  const Instance *instance = concur->instance;
  deal_pieces(&concur->deal);
  for (u32 cell = 0; cell < instance->cells; cell++) {
    const u32 at = point_of(concur, cell), kind = concur->deal.kind_in[cell];
    const int cheapest = concur->deal.costs[concur->deal.width * cell + kind];
    concur->board[cell] = instance->tiles;
    for (u32 tile = concur->first_tile[kind]; tile != NONE; tile = concur->next_tile[tile]) {
      int cost = 0;
      for (int corner = 0; corner < 4; corner++) cost += DOUBTS(tile, corner)[at];
      if (cost == cheapest && PLANE(floors, tile)[at] < 0) concur->board[cell] = tile;
    }
  }
}

/* A corner asks for twice what it was dealt, less its belief. A wish is the mean of those. */
VECTORS static void move_beliefs(Concur *concur) {
  const u32 points = concur->points, symbols = concur->settings.symbols;
  const float step = concur->settings.step, *is_cell = concur->is_cell, *shares = concur->shares;
  memset(concur->wishes, 0, (size_t)symbols * points * sizeof(float));
  for (u32 plane = 0; plane < 4 * symbols; plane++) {
    float *restrict wishes = PLANE(wishes, plane / 4) + concur->offset[plane % 4];
    const float *beliefs = PLANE(beliefs, plane);
    for (u32 at = 0, end = points - concur->offset[2]; at < end; at++) wishes[at] -= beliefs[at];
  }
  for (u32 cell = 0; cell < concur->instance->cells; cell++) {
    const u32 at = point_of(concur, cell), tile = concur->board[cell];
    for (int corner = 0; corner < 4 && tile < concur->instance->tiles; corner++) {
      const u32 symbol = concur->corners[4 * tile + corner];
      PLANE(wishes, symbol)[at + concur->offset[corner]] += 2;
      PLANE(beliefs, 4 * symbol + corner)[at] -= step;
    }
  }
  for (u32 plane = 0; plane < 4 * symbols; plane++) {
    const u32 offset = concur->offset[plane % 4], end = points - concur->offset[2];
    const float *wishes = PLANE(wishes, plane / 4) + offset, *share = shares + offset;
    float *restrict beliefs = PLANE(beliefs, plane);
    for (u32 at = 0; at < end; at++) beliefs[at] += step * is_cell[at] * share[at] * wishes[at];
  }
}

VECTORS void CONCUR_ROUND(Concur *concur) {
  weigh_beliefs(concur);
  price_kinds(concur);
  deal_tiles(concur);
  move_beliefs(concur);
}
