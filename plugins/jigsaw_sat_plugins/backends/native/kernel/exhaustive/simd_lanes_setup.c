/* Makes and frees a search in SIMD lanes: each step's tables, and room for its partial boards. */
#include "simd_lanes.h"

/* Fills in a filter's `key` tables, and returns whether a byte can number its buckets. Only the
 * colours that some candidate wants are numbered, which keeps the buckets few. */
static bool number_buckets(Filter *filter, const Table *table) {
  memset(filter->key, NO_KEY, sizeof filter->key);
  filter->buckets = 1;
  filter->keys = 0;
  for (int side = 0; side < 4; side++) {
    if (!(table->known >> side & 1)) continue;
    u8 *key = filter->key[filter->keys++];
    u32 share = 0;
    for (u32 i = 0; i < table->size; i++) {
      const u32 colour = table->wants[4 * i + side];
      if (key[colour] != NO_KEY) continue;
      if (share >= NO_KEY || share + filter->buckets > ENTRIES) return false;
      key[colour] = (u8)share;
      share += filter->buckets;
    }
    filter->buckets = share;
  }
  return true;
}

bool simd_lanes_suit(const Packing *packing) {
  const Plan *plan = packing->plan;
  const Instance *instance = plan->instance;
  if (!instance->engine->lane_loops || !instance->one_mate) return false;
  /* A register must hold a byte for each colour, and a byte must number the planes of the stock. */
  if (instance->colours > LANES || instance->kinds > ENTRIES / 2) return false;
  Filter filter;
  for (u32 depth = 0; depth < instance->cells; depth++) {
    const Table *table = plan->steps[depth].table;
    if (table->costs || table->size > ENTRIES || table->longest > LONGEST) return false;
    if (count_sides(table->known) > table->keys) return false;
    if (!number_buckets(&filter, table)) return false;
  }
  return true;
}

/* Files a step's candidates in the filter's tables of bytes, by bucket. */
static void fill_tables(Filter *filter, const Step *step) {
  const Table *table = step->table;
  u8 bucket_of[ENTRIES] = {0};
  number_buckets(filter, table);
  for (u32 i = 0; i < table->size; i++) {
    const u32 tile = table->candidates[i].tile;
    for (int side = 0, key = 0; side < 4; side++)
      if (table->known >> side & 1) bucket_of[i] += filter->key[key++][table->wants[4 * i + side]];
    filter->length[bucket_of[i]] += step->forced == NONE || step->forced == tile;
  }
  for (u32 bucket = 0; bucket < filter->buckets; bucket++) {
    filter->start[bucket] = (u8)(filter->candidates += filter->length[bucket]);
    if (filter->length[bucket] > filter->longest) filter->longest = filter->length[bucket];
  }
  for (u32 i = table->size; i-- > 0;) {
    if (step->forced != NONE && step->forced != table->candidates[i].tile) continue;
    const u8 at = --filter->start[bucket_of[i]];
    const Packed packed = table->packed[i];
    filter->tile[at] = table->candidates[i].tile;
    filter->byte[at] = (u8)packed.byte;
    filter->mask[at] = packed.mask;
    filter->one[at] = packed.one;
    for (int rank = 0; rank < 4; rank++) filter->shows[rank][at] = packed.shows[rank];
  }
}

/* Notes in the filter which planes a step reads as keys, and which it passes on unchanged.
 * `is_open` says which planes hold an open seam: before the step, and on return after it. */
static void route_seams(Filter *filter, const Table *table, const Slots *slots, bool *is_open) {
  for (int side = 0, key = 0; side < 4; side++)
    if (table->known >> side & 1) is_open[filter->in[key++] = slots->in[side]] = false;
  for (u16 plane = 0; plane < MAX_STATE; plane++)
    if (is_open[plane]) filter->pass[filter->passed++] = plane;
  filter->opened = (u32)count_sides(table->open);
  for (u32 rank = 0; rank < filter->opened; rank++) is_open[slots->out[rank]] = true;
}

/* Allocates a level, for a step whose longest bucket is `longest`. Returns false without memory. */
static bool make_level(LaneLevel *level, u32 planes, u32 longest) {
  /* An odd number of cache lines apart, the planes do not compete for the same ones. */
  const size_t stride = level->stride = (ROOM + LANES * (longest + 1)) | LANES;
  if (!(level->block = calloc(stride * (planes + 3) + LANES, 1))) return false;
  level->lane = level->block + stride;
  level->candidate = level->lane + stride;
  level->planes = level->candidate + stride + -(uintptr_t)level->block % LANES;
  return true;
}

static void simd_lanes_free(Search *search) {
  SimdLanes *self = (SimdLanes *)search;
  for (u32 depth = 0; self->levels && depth <= self->packing->plan->instance->cells; depth++)
    free(self->levels[depth].block);
  FREE_ALL(self->levels, self->filters, self);
}

Search *simd_lanes_new(Packing *packing) {
  const Plan *plan = packing->plan;
  const u32 cells = plan->instance->cells;
  SimdLanes *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  *self = (SimdLanes){{simd_lanes_advance, simd_lanes_free}, .packing = packing};
  self->filters = calloc(cells, sizeof *self->filters);
  self->levels = calloc((size_t)cells + 1, sizeof *self->levels);
  bool is_open[MAX_STATE] = {false};
  bool ok = self->filters && self->levels && make_level(self->levels, packing->size, 0);
  for (u32 depth = 0; ok && depth < cells; depth++) {
    const Step *step = plan->steps + depth;
    Filter *filter = self->filters + depth;
    fill_tables(filter, step);
    route_seams(filter, step->table, packing->slots + depth, is_open);
    filter->due = step->due == NONE ? NULL : packing->fields + step->due;
    ok = make_level(self->levels + depth + 1, packing->size, filter->longest);
  }
  if (!ok) {
    simd_lanes_free(&self->search);
    return NULL;
  }
  for (u32 plane = 0; plane < packing->size; plane++)
    self->levels->planes[plane * self->levels->stride] = packing->root[plane];
  self->levels->count = 1;
  return &self->search;
}
