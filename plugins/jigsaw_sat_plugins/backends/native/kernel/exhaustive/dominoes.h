/* The state of a sweep in dominoes. dominoes_setup.c makes it, and dominoes.c advances it. */
#include "batch.h"

/* A probe tests so many moves at once, against so many bytes of stock. */
enum { PROBE_WIDTH = 16, MOST_KEYS = 6, ROOM = 512 };

/* A partial board, laid out as in batch.c. */
typedef union {
  u8 bytes[32];
  u64 words[4];
} State;

typedef struct {
  u32 start, length;
} Bucket;

/* By move: one of its pieces is in stock if that byte of the stock has a bit of the mask. */
typedef struct {
  u8 *byte, *mask;
} Test;

/* One step, or two in a row that are taken as one. A move is a tile for each. */
typedef struct Stage {
  u32 depth, steps, keys, longest;
  u16 in[MOST_KEYS];               /* the byte of each seam that it closes */
  u16 share[MOST_KEYS][NO_COLOUR]; /* by the colour there: its share of the bucket's number */
  Bucket *buckets;
  u32 (*tiles)[2];
  Test tests[2];
  State *changes; /* a move is made by adding its change, word by word */
  void *memory;   /* of all that is kept by move */
} Stage;

/* A partial board with the moves that it can make: the first move of a probe, the partial board's
 * byte offset, and a bit for each move. */
typedef u64 Offer;
#define OFFER(start, at, moves) ((u64)(start) << 32 | (u64)(at) << 16 | (moves))
#define OFFER_STATE(offer) ((u32)(offer) >> 16)
#define OFFER_MOVES(offer) ((u16)(offer))
#define FIRST_MOVE(offer) (((offer) >> 32) + lowest_bit(offer))

/* The partial boards before one stage. Taking up an offer makes its first move, and puts the rest
 * of it at the end of the queue. So each offer that was taken up stands for one child. */
typedef struct DominoLevel {
  const Stage *stage;
  State *states;
  Offer *queue, *taken, *next, *end; /* the next level came from those between taken and next */
} DominoLevel;

/* From the next address at which no state straddles two cache lines. */
static inline State *aligned_states(void *memory) {
  return (State *)((u8 *)memory + (0 - (uintptr_t)memory) % sizeof(State));
}

/* They end with a stage of no steps. NULL without memory. */
Stage *stages_new(const Packing *packing);
