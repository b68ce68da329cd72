/* The tables of a sweep in dominoes: which steps go in twos, and the moves of each stage. */
#include "dominoes.h"

/* Two steps are one stage only while its tables stay in the cache, and its buckets short. */
enum { MOST_BUCKETS = 1 << 15, MOST_DOMINOES = 8192, MOST_PER_BUCKET = 32 };

/* The side of a step that faces the one before it, or NONE. */
static u32 link_of(const Plan *plan, u32 depth) {
  const Step *step = plan->steps + depth;
  const u8 sides = step->table->known ^ sides_before(step, depth - 1);
  return sides ? lowest_bit(sides) : NONE;
}

/* Each key has a digit for each colour that a tile wants there, and one for all others. */
static u64 count_buckets(const Table *table, u32 but_side) {
  u64 buckets = 1;
  for (u32 side = 0; side < 4; side++)
    if (table->known >> side & 1 && side != but_side) buckets *= table->variety[side] + 1;
  return buckets;
}

static bool makes_dominoes(const Plan *plan, u32 depth) {
  const u32 link = depth + 1 < plan->instance->cells ? link_of(plan, depth + 1) : NONE;
  if (link == NONE) return false;
  const Table *one = plan->steps[depth].table, *other = plan->steps[depth + 1].table;
  const u64 buckets = count_buckets(one, NONE) * count_buckets(other, link);
  u64 wanting[NO_COLOUR + 1] = {0}, dominoes = 0;
  for (u32 i = 0; i < other->size; i++) wanting[other->wants[4 * i + link]]++;
  for (u32 i = 0; i < one->size; i++)
    dominoes += wanting[plan->instance->colour[4 * one->candidates[i].tile + (link ^ 2)]];
  return buckets <= MOST_BUCKETS && dominoes <= MOST_DOMINOES &&
         dominoes <= MOST_PER_BUCKET * buckets;
}

bool dominoes_suit(const Packing *packing) {
  const Plan *plan = packing->plan;
  if (!plan->instance->engine->prober || !plan->instance->one_mate) return false;
  if (packing->size > sizeof(State) || packing->zero - packing->stock > PROBE_WIDTH) return false;
  for (const Step *step = plan->steps; step < plan->steps + plan->instance->cells; step++)
    if (count_buckets(step->table, NONE) > MOST_BUCKETS) return false;
  return true;
}

/* A domino is two placements, and its first half is never laid alone. */
bool sample_dominoes(Packing *packing, u32 population, u64 seed, double *sizes) {
  (void)population, (void)seed;
  for (u32 depth = 0; depth < packing->plan->instance->cells; depth++)
    if (makes_dominoes(packing->plan, depth)) sizes[depth] = sizes[depth + 1], depth++;
  return true;
}

/* One step of a stage, with the key that each of its sides is, or NONE. */
typedef struct {
  const Table *table;
  const Slots *slots;
  u32 key[4];
} Half;

/* Gives the half's known sides the stage's next keys. Returns how many buckets there are then. */
static u32 add_keys(Stage *stage, Half *half, u32 link, u32 buckets) {
  for (u32 side = 0; side < 4; side++) {
    const bool is_key = half->table->known >> side & 1 && side != link;
    half->key[side] = is_key ? stage->keys++ : NONE;
    if (!is_key) continue;
    stage->in[half->key[side]] = half->slots->in[side];
    u16 *share = stage->share[half->key[side]];
    u32 digits = 1;
    for (u32 i = 0; i < half->table->size; i++) {
      const u8 wanted = half->table->wants[4 * i + side];
      if (wanted != NO_COLOUR && !share[wanted]) share[wanted] = (u16)(buckets * digits++);
    }
    buckets *= digits;
  }
  return buckets;
}

/* A candidate's share of its bucket's number. It is huge if an edge of it fits nothing. */
static u32 share_of(const Stage *stage, const Half *half, u32 candidate) {
  u32 number = 0;
  for (int side = 0; side < 4; side++) {
    const u8 wanted = half->table->wants[4 * candidate + side];
    if (half->key[side] == NONE) continue;
    number += wanted == NO_COLOUR ? MOST_BUCKETS : stage->share[half->key[side]][wanted];
  }
  return number;
}

/* Lays the move on a partial board that it fits, and notes the difference. */
static void fill_move(Stage *stage, const Packing *packing, const Half *halves, u32 move,
                      const u32 *candidates) {
  State before, after;
  memcpy(&before, packing->root, sizeof before);
  after = before;
  for (u32 i = 0; i < stage->steps; i++) {
    const Half half = halves[i];
    const Packed packed = half.table->packed[candidates[i]];
    const Candidate candidate = half.table->candidates[candidates[i]];
    for (int side = 0; side < 4; side++) {
      if (half.key[side] != NONE)
        before.bytes[half.slots->in[side]] = half.table->wants[4 * candidates[i] + side];
      after.bytes[half.slots->in[side]] = 0;
    }
    for (int rank = 0; rank < 4; rank++) after.bytes[half.slots->out[rank]] = packed.shows[rank];
    after.bytes[packed.byte] -= packed.one;
    if (half.table->costs) after.words[0] -= half.table->costs[candidates[i]];
    /* A second piece of the same kind needs a count of two or more: any bit but the lowest. */
    const bool is_twin = i && candidate.kind == halves->table->candidates[candidates[0]].kind;
    for (u32 test = i; test < 2; test++) { /* a single step fills in both */
      stage->tiles[move][test] = candidate.tile;
      stage->tests[test].byte[move] = (u8)(packed.byte - packing->stock);
      stage->tests[test].mask[move] = (u8)(packed.mask - is_twin * packed.one);
    }
  }
  for (int i = 0; i < 4; i++) stage->changes[move].words[i] = after.words[i] - before.words[i];
}

/* One pass of a counting sort: it counts while the stage has no moves, and then it fills. */
static void sort_moves(Stage *stage, const Packing *packing, const Half *halves, u32 link) {
  const Table *first = halves[0].table, *second = halves[1].table;
  for (u32 i = 0; i < first->size; i++) {
    const u32 *colours = packing->plan->instance->colour + 4 * first->candidates[i].tile;
    for (u32 j = 0; j < (second ? second->size : 1); j++) {
      if (second && second->wants[4 * j + link] != colours[link ^ 2]) continue;
      const u32 number = share_of(stage, halves, i) + (second ? share_of(stage, halves + 1, j) : 0);
      if (number >= MOST_BUCKETS) continue;
      Bucket *bucket = stage->buckets + number;
      const u32 move = bucket->start + bucket->length++;
      if (stage->memory) fill_move(stage, packing, halves, move, (u32[]){i, j});
    }
  }
}

static bool make_room(Stage *stage, u32 buckets) {
  size_t moves = 0;
  for (Bucket *bucket = stage->buckets; bucket < stage->buckets + buckets; bucket++) {
    const u32 length = bucket->length;
    *bucket = (Bucket){(u32)moves, 0};
    moves += length;
    if (length > stage->longest) stage->longest = length;
  }
  moves += PROBE_WIDTH; /* the last bucket is loaded whole too */
  stage->memory = calloc(moves + 1, sizeof(State) + sizeof *stage->tiles + 4);
  if (!stage->memory) return false;
  stage->changes = aligned_states(stage->memory);
  stage->tiles = (void *)(stage->changes + moves);
  u8 *bytes = (u8 *)(stage->tiles + moves);
  stage->tests[0] = (Test){bytes, bytes + moves};
  stage->tests[1] = (Test){bytes + 2 * moves, bytes + 3 * moves};
  return true;
}

static bool fill_stage(Stage *stage, const Packing *packing, u32 depth) {
  const Plan *plan = packing->plan;
  stage->depth = depth;
  stage->steps = 1 + makes_dominoes(plan, depth);
  const u32 link = stage->steps > 1 ? link_of(plan, depth + 1) : NONE;
  Half halves[2] = {{0}};
  u32 buckets = 1;
  for (u32 i = 0; i < stage->steps; i++) {
    halves[i] = (Half){plan->steps[depth + i].table, packing->slots + depth + i, {0}};
    buckets = add_keys(stage, halves + i, i ? link : NONE, buckets);
  }
  if (!(stage->buckets = calloc(buckets, sizeof *stage->buckets))) return false;
  sort_moves(stage, packing, halves, link);
  if (!make_room(stage, buckets)) return false;
  sort_moves(stage, packing, halves, link);
  for (u32 key = stage->keys; key < MOST_KEYS; key++) stage->in[key] = (u16)packing->zero;
  return true;
}

Stage *stages_new(const Packing *packing) {
  const u32 cells = packing->plan->instance->cells;
  Stage *stages = calloc((size_t)cells + 1, sizeof *stages), *stage = stages;
  for (u32 depth = 0; stages && depth < cells; depth += stage++->steps)
    if (!fill_stage(stage, packing, depth)) {
      stages_free(stages);
      return NULL;
    }
  return stages;
}

void stages_free(Stage *stages) {
  for (Stage *stage = stages; stage && stage->steps; stage++) {
    free(stage->buckets);
    free(stage->memory);
  }
  free(stages);
}
