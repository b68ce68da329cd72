/* The state of a search in SIMD lanes. simd_lanes_setup.c makes it, and simd_lanes.c advances
 * it. */
#include "batch.h"

/* A register looks up 64 bytes at once, in a table of 64 entries or, more slowly, of 256. */
enum { LANES = 64, ENTRIES = 256, NO_KEY = UINT8_MAX };
/* A level is full at ROOM partial boards, which was chosen by trial. With buckets of up to LONGEST
 * candidates, a byte can still number a level's blocks. */
enum { ROOM = 1536, LONGEST = 200 };

/* All that one step needs, in tables of bytes. */
typedef struct {
  u8 key[4][LANES];                   /* by known side and colour shown: its share of the bucket */
  u8 start[ENTRIES], length[ENTRIES]; /* by bucket */
  u8 byte[ENTRIES], mask[ENTRIES], one[ENTRIES], shows[4][ENTRIES]; /* by candidate, as in Packed */
  u32 tile[ENTRIES];
  u32 buckets, candidates, longest, keys, opened, passed;
  u16 in[4], pass[MAX_STATE]; /* the planes of the keys; and of the seams that stay open */
  const Packed *due;
} Filter;

/* The partial boards of one depth. A plane holds the same byte of each. */
typedef struct {
  u8 *planes;
  u32 stride, count, next;
  u8 *block, *lane, *candidate; /* unless counting: each one's parent, and what was placed */
} LaneLevel;

/* A list of matches: the lane of each one's partial board, and its candidate. */
typedef struct {
  u8 lane[LANES * (LONGEST + 1)], candidate[LANES * (LONGEST + 1)];
} Matches;

typedef struct SimdLanes {
  Search search;
  const Packing *packing;
  Filter *filters;
  LaneLevel *levels;
  u32 depth, top; /* no level before `top` has any boards left */
  Matches listed, kept;
} SimdLanes;

Outcome simd_lanes_advance(Search *search, Progress *progress, u64 until);
