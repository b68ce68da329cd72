/* The search kernel. It fills the cells in a fixed order that the caller chooses. Filling one cell
 * is a step, and the steps of one order are a plan. Tiles, kinds and colours are the Instance's.
 *
 *   plan.c        an order's steps, and the tables that give each step its candidates
 *   cell_order.c  finds an order that suits an instance, by simulated annealing
 *   module.c      the Python interface, and the only file that checks its input
 *   exhaustive/   the searches that find every board
 *     depth_first.c     backtracking over one partial board: any size, any fit relation
 *     batched_search.c  backtracking over the batches of batch.c; merge.c counts equal ones as one
 *     pair_tables.c     a batched search that lays two pieces at once
 *     simd_lanes.c      a batched search of a small board in vector registers
 *     line_lookahead.c  a depth-first search that checks a whole line of cells before it lays any
 *     methods.c         chooses the fastest of the last four for a plan
 *     sample.c          estimates the size of the search tree, with a population of random paths
 *     lookahead.c       drops the candidates that the first steps of an order rule out
 *   heuristic/    the searches that prove nothing
 *     beam.c            beam search for the board with the fewest mismatches
 *     lns.c             refills the cleared cells of a board, for large neighbourhood search (LNS)
 *   engines/      each processor's vector primitives, and the inner loops that are written over
 *                 them: pair_table_loops.h and simd_lane_loops.h
 *
 * A file *_setup.c starts the search of that name, and *_sample.c estimates its tree. This header
 * has only what the searches share. Sides are numbered clockwise from the top, so `side ^ 2` is the
 * opposite one. At a step, a side is known if its neighbour is filled earlier, and open if later.
 */
#ifndef JIGSAW_KERNEL_H
#define JIGSAW_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef _MSC_VER /* it knows `restrict` only under /std:c11 */
#define restrict __restrict
#include <intrin.h>
#endif

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)
#define FOR_X86 /* which instructions this one has is asked at run time */
#elif defined(__aarch64__) && defined(__GNUC__)
#define FOR_ARM
#endif

#define NONE UINT32_MAX

/* Frees each of its arguments. All are read before any is freed. */
#define FREE_ALL(...) \
  for (void *all_[] = {__VA_ARGS__}, **at_ = all_; at_ < all_ + sizeof all_ / sizeof *all_; at_++) \
    free(*at_)

/* A budget is four counters in one word, and an overdraft sets a counter's top bit. Where there is
 * more of the frame's colour than the outline takes, three say what the frame can spare: inner
 * seams in its colour, pieces with it away from the rim, and corner pieces away from the corners.
 * The fourth is the copies of the required kind that may be laid as another tile. */
#define BUDGET(seams, rim_pieces, corner_pieces, copies) \
  ((u64)(seams) | (u64)(rim_pieces) << 13 | (u64)(corner_pieces) << 26 | (u64)(copies) << 39)
enum { RATION_LIMIT = 1 << 12, COPIES_LIMIT = 1 << 24 };
#define OVERDRAWN BUDGET(RATION_LIMIT, RATION_LIMIT, RATION_LIMIT, COPIES_LIMIT)

/* A set of vector instructions, with the inner loops that were built for it. */
typedef struct {
  const char *name;
  bool (*is_here)(void);
  const struct PairLoops *pair_loops; /* NULL if the engine has no pair tables */
  const struct LaneLoops *lane_loops; /* NULL if it has no SIMD lanes */
} Engine;

extern const Engine ENGINES[]; /* up to one with no name */

/* The kernel's copy of a Python Instance. */
typedef struct {
  u32 columns, cells, tiles, kinds, colours, domains;
  u32 *colour; /* [4 * tile + side] */
  u32 *kind_of, *stock;
  u32 *mate_start, *mates;
  u32 *domain_start, *domain_tiles, *domain_of;
  u32 *spends_spare; /* for each tile, 0 or 1; or NULL if none does */
  u32 frame;         /* the colour that is rationed, or NONE */
  u64 budget;
  bool budgeted;
  bool has_spare; /* there are more pieces than cells, so no kind need run out */
  bool one_mate; /* no colour has two mates */
  const Engine *engine;
  struct Model *model;   /* made when an order is first planned */
  struct TileSets *sets; /* made when a board is first refilled by LNS */
} Instance;

typedef struct {
  u32 tile, kind;
} Candidate;

/* A candidate as a batch needs it: where its kind is counted, and what its open sides show. */
typedef struct {
  u16 byte;
  u8 mask, one;
  u8 shows[4];
} Packed;

/* One domain's tiles, in buckets by the colours that placed neighbours show. */
typedef struct Table {
  u8 known, open;  /* sides, as bits, whose neighbour comes earlier or later */
  u8 unchecked;    /* known sides that the bucket alone does not guarantee */
  int keys, key_side[4]; /* the sides that choose the bucket */
  u32 stride, mask, size, longest;
  u64 rivals; /* the size of a candidate's bucket, summed over the candidates */
  u32 *start;
  Candidate *candidates;
  u64 *costs; /* what each candidate draws on the budget, or NULL if none does */
  Packed *packed;
  u8 *wants; /* with one mate each, [4 * candidate + side]: what that neighbour must show */
  u8 variety[4]; /* by side: how many colours are wanted */
  struct Table *next; /* of the same domain */
} Table;

/* The filling of one cell. */
typedef struct {
  u32 cell;
  u32 earlier[4]; /* the step of the neighbour on each known side */
  u32 due;        /* a kind that no later cell can take, or NONE */
  u32 forced;     /* the one tile allowed here, or NONE */
  Table *table;
} Step;

/* The steps of one order of the cells, and their tables. */
typedef struct {
  const Instance *instance;
  Step *steps;
  Table **tables; /* a list for each domain */
} Plan;

typedef enum { PAUSED, FOUND, EXHAUSTED, NO_MEMORY } Outcome;

/* What a search has done and found so far. */
typedef struct {
  u64 placements;
  u64 boards[2]; /* low word first: merged counts outgrow one */
  u32 *board;    /* a tile for each cell, after FOUND */
  bool counting; /* tally boards instead of stopping at each */
} Progress;

/* The first member of every search. `advance` runs it until it finds a board, ends, or has made
 * `until` placements in all. */
typedef struct Search {
  Outcome (*advance)(struct Search *search, Progress *progress, u64 until);
  void (*free)(struct Search *search);
} Search;

/* Adds `boards` to the 128-bit count in `progress`. */
static inline void tally(Progress *progress, u64 boards) {
  progress->boards[0] += boards;
  progress->boards[1] += progress->boards[0] < boards;
}

/* Returns how many of the four bits of `sides` are set. */
static inline int count_sides(unsigned sides) {
  return (sides & 1) + (sides >> 1 & 1) + (sides >> 2 & 1) + (sides >> 3 & 1);
}

/* Returns how many of the set `sides` come before `side`. */
static inline u32 rank_among(unsigned sides, int side) {
  return (u32)count_sides(sides & ((1u << side) - 1));
}

/* Returns what a tile draws on the budget's counter of copies of the required kind. */
static inline u64 spare_cost(const Instance *instance, u32 tile) {
  return instance->spends_spare ? BUDGET(0, 0, 0, instance->spends_spare[tile]) : 0;
}

/* Returns the cell's neighbour on a side, or NONE at the outline. */
static inline u32 cell_beside(const Instance *instance, u32 cell, int side) {
  const u32 columns = instance->columns;
  switch (side) {
    case 0: return cell >= columns ? cell - columns : NONE;
    case 1: return (cell + 1) % columns ? cell + 1 : NONE;
    case 2: return cell + columns < instance->cells ? cell + columns : NONE;
    default: return cell % columns ? cell - 1 : NONE;
  }
}

/* Returns the index of the lowest set bit. `bits` must not be 0. */
static inline u32 lowest_bit(u64 bits) {
#ifdef _MSC_VER
  unsigned long bit;
  _BitScanForward64(&bit, bits);
  return bit;
#else
  return (u32)__builtin_ctzll(bits);
#endif
}

/* Returns a bucket's number, from one key's colour and the number that the later keys make. The
 * number has a digit for each key, the first key's lowest. */
static inline u32 prepend_key(const Table *table, u32 colour, u32 later_keys) {
  return (colour + later_keys * table->stride) & table->mask;
}

static inline bool colours_fit(const Instance *instance, u32 one, u32 other) {
  for (u32 i = instance->mate_start[one]; i < instance->mate_start[one + 1]; i++)
    if (instance->mates[i] == other) return true;
  return false;
}

/* Returns the first colour that fits `colour`, or NONE if none does. */
static inline u32 only_mate(const Instance *instance, u32 colour) {
  const u32 *range = instance->mate_start + colour;
  return range[0] < range[1] ? instance->mates[range[0]] : NONE;
}

/* Returns the next number of the SplitMix64 generator, and advances its state. */
static inline u64 next_random(u64 *state) {
  u64 z = *state += 0x9e3779b97f4a7c15u;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
  z = (z ^ z >> 27) * 0x94d049bb133111ebu;
  return z ^ z >> 31;
}

/* Returns a uniform random number that is at least 0 and less than 1. */
static inline double random_share(u64 *state) {
  return (double)(next_random(state) >> 11) * 0x1p-53;
}

/* Returns a 64-bit hash of a number. */
static inline u64 mixed(u64 number) { return next_random(&number); }

/* plan.c. Builds the steps and tables for an order of the cells. Returns false without memory. A
 * seed other than 0 shuffles each bucket. */
bool plan_build(Plan *plan, const Instance *instance, const u32 *order, u64 seed);
/* Returns the table of a cell's tiles, filed by the colours that the `known` sides must fit, or
 * NULL without memory. The plan owns the table. It is built on first use, and shuffled unless *seed
 * is 0. */
Table *plan_table(Plan *plan, u32 cell, u8 known, u8 open, u64 *seed);
/* Returns what a tile draws on the budget, in a cell with these known and open sides. */
u64 tile_cost(const Instance *instance, u32 tile, u8 known, u8 open);
void plan_free(Plan *plan);

/* Returns what a tile draws on the budget when it is laid at this step. */
static inline u64 step_cost(const Instance *instance, const Step *step, u32 tile) {
  return instance->budgeted ? tile_cost(instance, tile, step->table->known, step->table->open) : 0;
}

/* cell_order.c. The limit bounds the arrays that module.c keeps on the stack. */
enum { MOST_ORDERED_CELLS = 4096 };
typedef struct {
  u32 given, fixed; /* so many steps of the order are given, and so many of those must stay */
  u32 moves;        /* of annealing */
  double temperature; /* at first: about the share by which a move may make the tree larger */
  u64 seed;
} OrderSettings;

/* Returns the model that forecasts the instance's search trees, or NULL without memory. */
struct Model *model_new(const Instance *instance);
void model_free(struct Model *model);
/* Completes `order` greedily and anneals it. Writes to `sizes` the forecast number of partial
 * boards after each step. Returns false without memory. */
bool plan_order(const Instance *instance, OrderSettings settings, u32 *order, double *sizes);

/* batch.c. A Packing is the layout of a partial board in bytes, for the searches in batches.
 * packing_new returns NULL if the instance's partial boards would not fit in one. */
typedef struct Packing Packing;
Packing *packing_new(const Plan *plan);
void packing_free(Packing *packing);

/* These start an exhaustive search, or return NULL without memory. merging_new starts a batched
 * search that merges equal partial boards in up to `merge_bytes`. It can only count, unless that is
 * 0. */
Search *depth_first_new(const Plan *plan);
Search *merging_new(const Packing *packing, size_t merge_bytes);

/* One algorithm for the exhaustive search of a packed plan. */
typedef struct {
  const char *name;
  bool (*suits)(const Packing *packing); /* it can search this plan */
  bool (*pays)(const Packing *packing);  /* and is then faster than the later methods */
  Search *(*start)(Packing *packing);
  /* Unless NULL, turns a sample of the plain tree into one of its own. False without memory. */
  bool (*resample)(Packing *packing, u32 population, u64 seed, double *sizes);
} Method;

/* methods.c. Returns the fastest method that suits the plan. Given a name, it returns that method
 * if it suits, and otherwise the plain batched search. */
const Method *method_for(const Packing *packing, const char *name);

/* beam.c. No step of the order may have more than two earlier neighbours. */
typedef struct {
  u32 width, bound; /* partial boards kept; and mismatches that a board must stay under */
  double penalty;   /* for a mismatch, as a natural logarithm */
  u64 seed;
} BeamSettings;

/* Starts a beam search, or returns NULL without memory. */
Search *beam_new(Plan *plan, BeamSettings settings);

/* lns_setup.c. Returns the tables that lns_refill needs, or NULL without memory. */
struct TileSets *tile_sets_new(const Instance *instance);
void tile_sets_free(struct TileSets *sets);

/* lns.c. Its counts are 16 bits wide, which limits the cells and the tiles. */
enum { WIDEST_LNS = 256, LNS_MOST_CELLS = 4096, LNS_MOST_TILES = 1 << 15 };
typedef struct {
  u32 width; /* partial boards kept */
  float gap_penalty;
  const float *rewards, *delays; /* added to a kind's score, and to a cell's priority */
  u64 seed;
} LnsSettings;

/* Fills as many empty cells of `board` as it can, with no mismatch. An empty cell holds
 * `instance->tiles`. Returns the placements made, or 0 without memory. */
u64 lns_refill(const Instance *instance, LnsSettings settings, u32 *board);

/* lookahead.c. Searches the first steps breadth first, while no step has over `widest` partial
 * boards, and sets kept[step * tiles + tile] for each tile that a survivor has. Returns the number
 * of steps taken, or NONE without memory. */
u32 look_ahead(const Packing *packing, u32 widest, u8 *kept);

/* sample.c. Writes to `sizes` the estimated number of partial boards after each step, from a sample
 * of `population` at each. Returns false without memory. */
bool sample_tree(const Packing *packing, u32 population, u64 seed, double *sizes);

#endif
