/* What the searches that take many partial boards at once have in common. */
#ifndef JIGSAW_BATCH_H
#define JIGSAW_BATCH_H

#include "../kernel.h"

/* batch.c. A state is a packed partial board: the budget, the stock as bit fields, and a byte for
 * each open seam. It takes at most MAX_STATE bytes, and is copied BLOCK bytes at a time. */
enum { MAX_STATE = 512, BLOCK = 16, NO_COLOUR = UINT8_MAX };

/* The bytes of a state that one step reads and writes. */
typedef struct {
  u16 in[4];      /* by side: the byte that holds what that neighbour shows */
  u16 out[4];     /* by Packed.shows: the byte that takes it */
  u16 closed[4];  /* bytes that this step leaves unused */
} Slots;

struct Packing {
  const Plan *plan;
  u32 size;   /* of a state: a multiple of BLOCK */
  u32 zero;   /* a byte that is always 0 */
  u32 stock;  /* the first byte of the stock, which ends at `zero` */
  u8 root[MAX_STATE];
  Packed *fields; /* for each kind */
  Slots *slots;   /* for each step */
  struct Stage *stages; /* made when it is first searched with pair tables */
};

/* A state with a candidate for its next cell: the state's byte offset in the high half, and the
 * candidate's index in the low half. */
typedef u64 Match;
#define PARENT(match) ((u32)((match) >> 32))
#define CANDIDATE(match) ((u32)(match))
/* A loop over a bucket always takes this many tiles, with no branch: few buckets are longer. */
enum { UNROLLED = 4 };
/* The most matches that batch_match may write with this table, when told to stop at `room`. */
#define MATCHES_FOR(table, room) ((size_t)(room) + (table)->longest + UNROLLED)

/* Returns the largest MATCHES_FOR of any step of the plan. */
static inline size_t most_matches(const Plan *plan, u32 room) {
  size_t most = 0;
  for (const Step *step = plan->steps; step < plan->steps + plan->instance->cells; step++)
    if (MATCHES_FOR(step->table, room) > most) most = MATCHES_FOR(step->table, room);
  return most;
}

/* Returns the byte of a state that holds key number `key` of the bucket at this depth. */
static inline u32 key_slot(const Packing *packing, u32 depth, int key) {
  const Table *table = packing->plan->steps[depth].table;
  return key < table->keys ? packing->slots[depth].in[table->key_side[key]] : packing->zero;
}

/* Returns, as bits, the sides of a step whose neighbours are filled before `depth`. */
static inline u8 sides_before(const Step *step, u32 depth) {
  u8 sides = 0;
  for (int side = 0; side < 4; side++)
    sides |= (step->table->known >> side & 1 && step->earlier[side] < depth) << side;
  return sides;
}

static inline u64 word_at(const u8 *bytes) {
  u64 word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

/* Returns whether a kind can never run out. Such a kind is not counted, so that more states are
 * equal and can merge. */
static inline bool is_endless(const Instance *instance, u32 kind) {
  return instance->has_spare && instance->stock[kind] >= instance->cells;
}

u32 batch_match(const Packing *packing, u32 depth, const u8 *states, u32 *next, u32 count,
                Match *matches, u32 room);
void batch_place(const Packing *packing, u32 depth, const u8 *states, const Match *matches,
                 u32 count, u8 *children);

/* The functions of each Method, for the table in methods.c. */
Search *batched_new(Packing *packing);
Search *pair_tables_new(Packing *packing);
Search *simd_lanes_new(Packing *packing);
Search *line_lookahead_new(Packing *packing);
bool pair_tables_suit(const Packing *packing);
bool simd_lanes_suit(const Packing *packing);
bool line_lookahead_suit(const Packing *packing);
bool sample_pair_tables(Packing *packing, u32 population, u64 seed, double *sizes);
bool sample_line_lookahead(Packing *packing, u32 population, u64 seed, double *sizes);
void stages_free(struct Stage *stages);

/* An engine's build of pair_table_loops.h. */
struct PairLevel;
struct PairLoops {
  void (*make_offers)(const Packing *packing, struct PairLevel *level, u32 states);
  u32 (*make_children)(struct PairLevel *level);
};
extern const struct PairLoops AVX2_PAIR_LOOPS, NEON_PAIR_LOOPS;

/* An engine's build of simd_lane_loops.h. */
struct SimdLanes;
struct LaneLoops {
  void (*step)(struct SimdLanes *search, Progress *progress);
};
extern const struct LaneLoops AVX512_LANE_LOOPS;

/* merge.c. States without repeats, each with the number of partial boards that it stands for. */
typedef struct {
  u8 *states;
  u64 *weights;
  u32 *index;
  u32 count, capacity, last_count; /* the last is from before it was released */
  size_t charged; /* against the spare bytes */
} StateSet;

bool set_reserve(StateSet *set, u32 size, u32 more, size_t *spare_bytes);
void set_add(StateSet *set, u32 size, const u8 *states, const u64 *weights, u32 count);
void set_release(StateSet *set, size_t *spare_bytes);

#endif
