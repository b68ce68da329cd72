/* Builds the pair tables: chooses which steps go in twos, and lists the entries of each stage. */
#include "pair_tables.h"

/* Two steps are one stage only while its tables stay in the cache, and its buckets are short on
 * average. The limits were chosen by trial. */
enum { MOST_BUCKETS = 1 << 15, MOST_PAIRS = 8192, MOST_PER_BUCKET = 32 };

/* Returns the side of the step at `depth` that faces the previous step's cell, or NONE. */
static u32 link_of(const Plan *plan, u32 depth) {
  const Step *step = plan->steps + depth;
  const u8 sides = step->table->known ^ sides_before(step, depth - 1);
  return sides ? lowest_bit(sides) : NONE;
}

/* Returns how many buckets a table's known sides need, leaving out `but_side`. Each side has a
 * digit for each colour that a tile wants there, and one for all other colours. */
static u64 count_buckets(const Table *table, u32 but_side) {
  u64 buckets = 1;
  for (u32 side = 0; side < 4; side++)
    if (table->known >> side & 1 && side != but_side) buckets *= table->variety[side] + 1;
  return buckets;
}

/* Returns whether the step at `depth` and the next are adjacent, with a table of pairs that is
 * small enough. */
static bool is_paired(const Plan *plan, u32 depth) {
  const u32 link = depth + 1 < plan->instance->cells ? link_of(plan, depth + 1) : NONE;
  if (link == NONE) return false;
  const Table *one = plan->steps[depth].table, *other = plan->steps[depth + 1].table;
  const u64 buckets = count_buckets(one, NONE) * count_buckets(other, link);
  u64 wanting[NO_COLOUR + 1] = {0}, pairs = 0;
  for (u32 i = 0; i < other->size; i++) wanting[other->wants[4 * i + link]]++;
  for (u32 i = 0; i < one->size; i++)
    pairs += wanting[plan->instance->colour[4 * one->candidates[i].tile + (link ^ 2)]];
  return buckets <= MOST_BUCKETS && pairs <= MOST_PAIRS &&
         pairs <= MOST_PER_BUCKET * buckets;
}

bool pair_tables_suit(const Packing *packing) {
  const Plan *plan = packing->plan;
  if (!plan->instance->engine->pair_loops || !plan->instance->one_mate) return false;
  if (packing->size > sizeof(State) || packing->zero - packing->stock > TEST_WIDTH) return false;
  for (const Step *step = plan->steps; step < plan->steps + plan->instance->cells; step++)
    if (count_buckets(step->table, NONE) > MOST_BUCKETS) return false;
  return true;
}

/* Adjusts the plain tree's `sizes` to this method's tree. A pair counts as two placements, and its
 * first half is never laid alone. */
bool sample_pair_tables(Packing *packing, u32 population, u64 seed, double *sizes) {
  (void)population, (void)seed;
  for (u32 depth = 0; depth < packing->plan->instance->cells; depth++)
    if (is_paired(packing->plan, depth)) sizes[depth] = sizes[depth + 1], depth++;
  return true;
}

/* One step of a stage, with the key that each of its sides is, or NONE. */
typedef struct {
  const Table *table;
  const Slots *slots;
  u32 key[4];
} Half;

/* Makes the half's known sides, except `link`, the stage's next keys. Returns the new number of
 * buckets. */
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

/* Returns a candidate's term of its bucket's number, or at least MOST_BUCKETS if a keyed edge of it
 * fits nothing. */
static u32 share_of(const Stage *stage, const Half *half, u32 candidate) {
  u32 number = 0;
  for (int side = 0; side < 4; side++) {
    const u8 wanted = half->table->wants[4 * candidate + side];
    if (half->key[side] == NONE) continue;
    number += wanted == NO_COLOUR ? MOST_BUCKETS : stage->share[half->key[side]][wanted];
  }
  return number;
}

/* Fills in one entry's tiles, stock tests and change. It finds the change by laying the candidates
 * on a partial board that they fit, and taking the difference. */
static void fill_entry(Stage *stage, const Packing *packing, const Half *halves, u32 entry,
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
      stage->tiles[entry][test] = candidate.tile;
      stage->tests[test].byte[entry] = (u8)(packed.byte - packing->stock);
      stage->tests[test].mask[entry] = (u8)(packed.mask - is_twin * packed.one);
    }
  }
  for (int i = 0; i < 4; i++) stage->changes[entry].words[i] = after.words[i] - before.words[i];
}

/* Makes one pass of the counting sort that files a stage's entries in buckets. It counts while the
 * stage has no memory for entries, and otherwise fills. */
static void sort_entries(Stage *stage, const Packing *packing, const Half *halves, u32 link) {
  const Table *first = halves[0].table, *second = halves[1].table;
  for (u32 i = 0; i < first->size; i++) {
    const u32 *colours = packing->plan->instance->colour + 4 * first->candidates[i].tile;
    for (u32 j = 0; j < (second ? second->size : 1); j++) {
      if (second && second->wants[4 * j + link] != colours[link ^ 2]) continue;
      const u32 number = share_of(stage, halves, i) + (second ? share_of(stage, halves + 1, j) : 0);
      if (number >= MOST_BUCKETS) continue;
      Bucket *bucket = stage->buckets + number;
      const u32 entry = bucket->start + bucket->length++;
      if (stage->memory) fill_entry(stage, packing, halves, entry, (u32[]){i, j});
    }
  }
}

/* Turns the buckets' counts into offsets, and allocates the entries. Returns false without
 * memory. */
static bool make_room(Stage *stage, u32 buckets) {
  size_t entries = 0;
  for (Bucket *bucket = stage->buckets; bucket < stage->buckets + buckets; bucket++) {
    const u32 length = bucket->length;
    *bucket = (Bucket){(u32)entries, 0};
    entries += length;
    if (length > stage->longest) stage->longest = length;
  }
  entries += TEST_WIDTH; /* the last bucket is loaded whole too */
  stage->memory = calloc(entries + 1, sizeof(State) + sizeof *stage->tiles + 4);
  if (!stage->memory) return false;
  stage->changes = aligned_states(stage->memory);
  stage->tiles = (void *)(stage->changes + entries);
  u8 *bytes = (u8 *)(stage->tiles + entries);
  stage->tests[0] = (Test){bytes, bytes + entries};
  stage->tests[1] = (Test){bytes + 2 * entries, bytes + 3 * entries};
  return true;
}

/* Builds the stage that begins at `depth`. Returns false without memory. */
static bool fill_stage(Stage *stage, const Packing *packing, u32 depth) {
  const Plan *plan = packing->plan;
  stage->depth = depth;
  stage->steps = 1 + is_paired(plan, depth);
  const u32 link = stage->steps > 1 ? link_of(plan, depth + 1) : NONE;
  Half halves[2] = {{0}};
  u32 buckets = 1;
  for (u32 i = 0; i < stage->steps; i++) {
    halves[i] = (Half){plan->steps[depth + i].table, packing->slots + depth + i, {0}};
    buckets = add_keys(stage, halves + i, i ? link : NONE, buckets);
  }
  if (!(stage->buckets = calloc(buckets, sizeof *stage->buckets))) return false;
  sort_entries(stage, packing, halves, link);
  if (!make_room(stage, buckets)) return false;
  sort_entries(stage, packing, halves, link);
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
  for (Stage *stage = stages; stage && stage->steps; stage++)
    FREE_ALL(stage->buckets, stage->memory);
  free(stages);
}
