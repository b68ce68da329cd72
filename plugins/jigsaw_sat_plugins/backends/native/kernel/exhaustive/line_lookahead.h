/* The state of a search with line look-ahead. line_lookahead_setup.c makes it, and line_lookahead.c
 * advances it. */
#include "batch.h"

/* Each edge of one colour has a bit in that colour's word. The last bit stands for no edge. */
enum { EDGES = 64, NO_EDGE = EDGES - 1 };

/* A tile, as it is filed under one of its edges. */
typedef struct {
  u8 wants[4]; /* by side: the colour that its neighbour must have there */
  u16 tile, kind;
} Entry;

/* A kind, with the edges that leave the stock with its last copy. */
typedef struct {
  u64 bits[4];
  u8 colour[4];
  u32 copies;
} Kind;

/* One step. Its wall is a neighbour outside its line. Its sets of tiles are words of the wall's
 * colour, in which a bit stands for the tile that turns that edge to the wall. */
typedef struct LineLevel {
  /* As the last look-ahead left them. */
  u64 reach;            /* the tiles that the line can get to from its head */
  const Entry *entries; /* by bit */
  const u64 *leading;   /* by the colour that the next step wants: the tiles that show it */
  u8 colour;            /* that the wall wants */
  Entry chosen;
  u64 placements;

  /* Fixed by the order. */
  bool is_head;
  u8 link, onward; /* its sides towards the steps before and after it in its line */
  u8 others;       /* its known sides but the link and the wall, as bits */
  const u8 *wall, *wanted[4]; /* what the wall wants, and what the neighbour on each side does */
  const Entry *wall_entries;          /* [EDGES * wall's colour + bit] */
  const u64 *domain;          /* [wall's colour] */
  const u64 *showing[4];      /* by side: [colours * wall's colour + the colour on that side] */
  const Step *step;

  /* Only in a line's first level. */
  struct LineLevel *head, *unseen; /* `unseen` is the first step with a wall in the line before */
  double chance, credit;             /* of beginning the line: below 1 only in a sample */
} LineLevel;

/* Tiles that are yet to be tried. */
typedef struct {
  LineLevel *level;
  u64 tiles;
} Choice;

typedef struct {
  Search search;
  const Plan *plan;
  size_t colours; /* the instance's, and one more that is wanted where nothing fits */
  u64 stock[UINT8_MAX + 1], budget;
  Kind *kinds;
  Entry *entries;
  u64 *showing, *domains;
  LineLevel *levels; /* line after line, each from its last step back to its head */
  LineLevel *laid;   /* the tiles of the levels before it are out of the stock */
  Choice *choices, *top;
  Entry *openings, *opening; /* the first step's tiles; those before `opening` are untried */
} LineSearch;

Outcome line_lookahead_advance(Search *search, Progress *progress, u64 until);
