/* The state of a search with pair tables. pair_tables_setup.c makes it, and pair_tables.c advances
 * it. */
#include "batch.h"

/* One vector test covers TEST_WIDTH entries, and as many bytes of stock. Two adjacent cells have at
 * most MOST_KEYS other neighbours. A level holds ROOM states, which was chosen by trial. */
enum { TEST_WIDTH = 16, MOST_KEYS = 6, ROOM = 512 };

/* A partial board, laid out as in batch.c. */
typedef union {
  u8 bytes[32];
  u64 words[4];
} State;

typedef struct {
  u32 start, length;
} Bucket;

/* The stock test of one piece of each entry: the piece is in stock if that byte of the stock has a
 * bit of the mask. */
typedef struct {
  u8 *byte, *mask;
} Test;

/* One step, or two in a row that are taken as one, with its table. An entry of the table is a tile
 * for each step. */
typedef struct Stage {
  u32 depth, steps, keys, longest;
  u16 in[MOST_KEYS];               /* the byte of each seam that it closes */
  u16 share[MOST_KEYS][NO_COLOUR]; /* by the colour there: its share of the bucket's number */
  Bucket *buckets;
  u32 (*tiles)[2];
  Test tests[2];
  State *changes; /* an entry is laid by adding its change, word by word */
  void *memory;   /* of all that is kept by entry */
} Stage;

/* A partial board with up to TEST_WIDTH entries that it can take: the index of the first entry
 * tested, the partial board's byte offset, and a bit for each entry that passed. */
typedef u64 Offer;
#define OFFER(start, at, entries) ((u64)(start) << 32 | (u64)(at) << 16 | (entries))
#define OFFER_STATE(offer) ((u32)(offer) >> 16)
#define OFFER_ENTRIES(offer) ((u16)(offer))
#define FIRST_ENTRY(offer) (((offer) >> 32) + lowest_bit(offer))

/* The partial boards before one stage. Taking up an offer lays its first entry, and puts the rest
 * of it at the end of the queue. So each offer that was taken up stands for one child. */
typedef struct PairLevel {
  const Stage *stage;
  State *states;
  Offer *queue, *taken, *next, *end; /* the next level came from those between taken and next */
} PairLevel;

/* Returns the first address from `memory` on at which no state straddles two cache lines. */
static inline State *aligned_states(void *memory) {
  return (State *)((u8 *)memory + (0 - (uintptr_t)memory) % sizeof(State));
}

/* Returns a plan's stages, which end with one of no steps, or NULL without memory. */
Stage *stages_new(const Packing *packing);
