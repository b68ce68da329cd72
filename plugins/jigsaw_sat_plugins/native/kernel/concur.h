/* The state of divide and concur. concur.c makes it, and concurring.h takes a round. */
#include "kernel.h"

/* Which kind each cell gets, and at what cost. */
typedef struct {
  u32 cells, kinds;
  u32 width;        /* the kinds, and enough that cost too much to fill whole registers */
  const u32 *stock; /* it adds up to the cells */
  int16_t *costs;   /* [width * cell + kind] */
  int *exits;       /* [width * kind + other]: the least bid of a holder to take the other */
  u32 kind_in[MOST_DEALT];
  int prices[MOST_DEALT]; /* by kind. They last, so a deal with similar costs is quick */
} Deal;

/* A plane has a number for each point where corners meet, row by row. A cell is at its top left. */
typedef struct Concur {
  Search search;
  const Instance *instance;
  ConcurSettings settings;
  u32 points, offset[4]; /* from a cell to each of its corners */
  float weights[MOST_SYMBOLS];
  float *beliefs;          /* a plane for each symbol and corner */
  float *wishes;           /* for each symbol */
  float *is_cell, *shares; /* one each. A share is 1 over the number of cells that meet there */
  int16_t *doubts;         /* for each symbol and corner: the cost of having it there */
  int16_t *floors;         /* for each tile: its least cost, which is high where it can't lie */
  int16_t *cheapest;       /* one: the cost of a kind in its best turn */
  u32 *corners, *board, *next_tile, first_tile[MOST_DEALT]; /* the last two list a kind's tiles */
  Deal deal;
} Concur;

#define PLANE(planes, number) (concur->planes + (size_t)concur->points * (number))
#define DOUBTS(tile, corner) PLANE(doubts, 4 * concur->corners[4 * (tile) + (corner)] + (corner))

static inline u32 point_of(const Concur *concur, u32 cell) {
  return cell + cell / concur->instance->columns;
}
