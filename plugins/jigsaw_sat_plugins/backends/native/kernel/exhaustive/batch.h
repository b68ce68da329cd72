/* What the searches that take many partial boards at once have in common. */
#ifndef JIGSAW_BATCH_H
#define JIGSAW_BATCH_H

#include "../kernel.h"

/* batch.c. A state is the budget, the stock as bit fields, and a byte for each open seam. */
enum { MAX_STATE = 512, BLOCK = 16, NO_COLOUR = UINT8_MAX };

typedef struct {
  u16 in[4];      /* by side: the byte that holds what that neighbour shows */
  u16 out[4];     /* by Packed.shows: the byte that takes it */
  u16 closed[4];  /* bytes that this step leaves unused */
} Slots;

struct Packing {
  const Plan *plan;
  u32 size;   /* of a state: a multiple of BLOCK */
  u32 zero;   /* a byte that is always 0 */
  u32 seams;  /* the bytes from `zero` on that are in use */
  u32 stock;  /* the first byte of the stock, which ends at `zero` */
  u8 root[MAX_STATE];
  Packed *fields; /* for each kind */
  Slots *slots;   /* for each step */
  struct Stage *stages; /* made when it is first swept in dominoes */
};

/* A state's byte offset in the high half, and a candidate's index in the low half. */
typedef u64 Pair;
#define PARENT(pair) ((u32)((pair) >> 32))
#define CANDIDATE(pair) ((u32)(pair))
/* batch_match stops after `room` pairs, but may write this many. */
#define PAIRS_FOR(table, room) ((size_t)(room) + (table)->longest + 4)

/* The byte of a state that gives a step's bucket its key of that number. */
static inline u32 key_slot(const Packing *packing, u32 depth, int key) {
  const Table *table = packing->plan->steps[depth].table;
  return key < table->keys ? packing->slots[depth].in[table->key_side[key]] : packing->zero;
}

/* The known sides of a step whose neighbours were laid before this depth. */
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

/* A kind that can't run out is not counted, so that more states are equal and can merge. */
static inline bool is_endless(const Instance *instance, u32 kind) {
  return instance->has_spare && instance->stock[kind] >= instance->cells;
}

u32 batch_match(const Packing *packing, u32 depth, const u8 *states, u32 *next, u32 count,
                Pair *pairs, u32 room);
void batch_place(const Packing *packing, u32 depth, const u8 *states, const Pair *pairs,
                 u32 count, u8 *children);

/* The methods, for their table. */
Search *sweep_new(Packing *packing);
Search *dominoes_new(Packing *packing);
Search *lanes_new(Packing *packing);
Search *lines_new(Packing *packing);
bool dominoes_suit(const Packing *packing);
bool lanes_suit(const Packing *packing);
bool lines_suit(const Packing *packing);
bool sample_dominoes(Packing *packing, u32 population, u64 seed, double *sizes);
bool sample_lines(Packing *packing, u32 population, u64 seed, double *sizes);
void stages_free(struct Stage *stages);

/* probing.h */
struct DominoLevel;
struct Prober {
  void (*offer)(const Packing *packing, struct DominoLevel *level, u32 states);
  u32 (*move)(struct DominoLevel *level); /* returns how many children */
};
extern const struct Prober AVX2_PROBER, NEON_PROBER;

/* stepping.h */
struct Lanes;
struct Stepper {
  void (*step)(struct Lanes *lanes, Progress *progress);
};
extern const struct Stepper AVX512_STEPPER;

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
