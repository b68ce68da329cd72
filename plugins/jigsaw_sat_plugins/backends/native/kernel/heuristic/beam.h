/* The state of a beam search, which beam_setup.c makes and beam.c advances. */
#include "../kernel.h"

/* Scores are integers, with UNIT for a factor of e. The best children are found by counting them
 * into bins, of which the best parent's is near the top. */
enum { UNIT = 64, LOGS = 4096, BINS = 4096, BIN = 2, LOWEST = -BIN * BINS * 7 / 8 };
enum { FEW_TILES = 8 }; /* a later cell with no more, such as a pinned one, is planned for */
/* The list of children has room for CHILD_ROOM times the width. A random number up to NOISE, which
 * is one less than a power of two, is added to each score. Chosen by trial, like those above. */
enum { CHILD_ROOM = 3, NOISE = 3 };
#define SMOOTHING 1.5 /* edges: added to a count before its logarithm, so that 0 has one */

typedef struct {
  u16 supply, demand; /* of a colour: edges on unused pieces, and open seams that want it */
} Balance;

/* A partial board. After it come its stock, a Market for each colour, and its open seams. */
typedef struct {
  u64 budget, hash;
  int32_t score;
  u32 mismatches;
} Head;

typedef struct {
  u32 word, mask, one; /* where a kind's copies are counted */
} Field;

typedef struct {
  u32 parent, tile;
} Link;

typedef struct {
  Link link;
  int32_t score;
  u32 mismatches;
} Child;

typedef struct {
  Table *tables[4]; /* by which of the two known sides must fit, as bits */
  int known, side[2];
  u32 in[2], out[4]; /* slots among the open seams: by known side, and by side */
  u32 ahead[4];      /* by side: the domain of a later neighbour with few tiles, or NONE */
  Link *links;       /* how each state after this step came about */
} Stage;

typedef struct {
  Search search;
  Plan *plan;
  Stage *stages;
  Field *fields;
  u32 *mate;                   /* of each colour: its first, or itself if it has none */
  size_t size, balances, seams; /* of a state, and offsets in it */
  u8 *states, *next;
  u32 width, count, depth, bound;
  u64 seed;
  int32_t penalty, logs[LOGS];

  /* The choice among one step's children. */
  Child *children;
  u32 offered, above, bins[BINS]; /* `above` counts those that are not under the floor */
  int32_t floor;                  /* the least score that can still be kept */
  u32 *seen;                      /* a hash table of the new states */
} Beam;

Outcome beam_advance(Search *search, Progress *progress, u64 until);

#define STATE(beam, states, index) ((Head *)((states) + (index) * (beam)->size))
#define STOCK(state) ((u32 *)((Head *)(state) + 1))
#define BALANCES(beam, state) ((Balance *)((u8 *)(state) + (beam)->balances))
#define SEAMS(beam, state) ((u32 *)((u8 *)(state) + (beam)->seams))
