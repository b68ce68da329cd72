/* The state of a sweep in words, which words_setup.c makes and words.c advances. */
#include "batch.h"

/* A partial board is two words of stock, and then a byte for each open seam, as in batch.c. */
enum { WORDS = 2, STOCK_BYTES = 8 * WORDS, MOST_SEAMS = 32 };
/* Listing stops at ROOM pairs, but one partial board may add 64, and each has several turns. */
enum { ROOM = 256, MOST_TURNS = 8, MOST_PAIRS = MOST_TURNS * (ROOM + 64) };

/* Laying one piece in one turn. It is found at its bucket's row, plus the piece's bit. */
typedef struct {
  u64 flips;   /* in the stock */
  u8 shows[4]; /* as in Packed */
  int further; /* how far on the move is for the next turn in which this piece fits, or 0 */
} Move;

typedef struct {
  u64 fitting; /* a bit for each piece */
  size_t row;
} Bucket;

/* A step's Table in this form. Steps that share a table share a menu. */
typedef struct {
  Bucket *buckets;
  Move *moves;
  u16 *candidates; /* for each move: its place in the table, counted from 1 */
  u32 word;        /* the offset of the one that has these pieces */
  bool has_turns;  /* some piece fits a bucket in several turns */
} Menu;

/* The pieces that a partial board can take next, and its pair with their row. */
typedef struct {
  u64 pieces;
  Pair first;
} Offer;

typedef struct {
  const Menu *menu;
  Offer offers[MOST_PAIRS + 1];
  u32 next, end; /* the offers that are yet to be taken up */
  Pair pairs[MOST_PAIRS + 1]; /* of partial boards and moves: how the next level came about */
  u8 states[MOST_PAIRS * (STOCK_BYTES + MOST_SEAMS)];
} Level;

/* Where a kind's pieces are. One that can't run out has one bit, which is never cleared. */
typedef struct {
  u32 word;
  u64 bits;
} Place;

typedef struct {
  Search search;
  const Packing *packing;
  Place places[64 * WORDS];
  Menu *menus;
  Level *levels;
  u32 depth, size; /* `size` is that of a partial board */
  u32 boards;      /* full ones, in the last level's pairs, that are yet to be given */
} Words;

Outcome words_advance(Search *search, Progress *progress, u64 until);
