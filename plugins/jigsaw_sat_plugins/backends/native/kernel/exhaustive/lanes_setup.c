/* Making and freeing a sweep in lanes: each step's tables, and room for its partial boards. */
#include "lanes.h"

static u32 wanted_at(const Instance *instance, u32 tile, int side) {
  return only_mate(instance, instance->colour[4 * tile + side]);
}

/* Numbers only the colours that some candidate wants, which keeps the buckets few. */
static bool number_buckets(Filter *filter, const Instance *instance, const Table *table) {
  memset(filter->key, NO_KEY, sizeof filter->key);
  filter->buckets = 1;
  filter->keys = 0;
  for (int side = 0; side < 4; side++) {
    if (!(table->known >> side & 1)) continue;
    u8 *key = filter->key[filter->keys++];
    u32 share = 0;
    for (u32 i = 0; i < table->size; i++) {
      const u32 colour = wanted_at(instance, table->candidates[i].tile, side);
      if (key[colour] != NO_KEY) continue;
      if (share >= NO_KEY || share + filter->buckets > ENTRIES) return false;
      key[colour] = (u8)share;
      share += filter->buckets;
    }
    filter->buckets = share;
  }
  return true;
}

bool lanes_suit(const Packing *packing) {
  const Plan *plan = packing->plan;
  const Instance *instance = plan->instance;
  if (!instance->engine->stepper || !instance->one_mate || instance->colours > LANES) return false;
  if (instance->kinds > ENTRIES / 2) return false; /* a byte must number the planes of the stock */
  Filter filter;
  for (u32 depth = 0; depth < instance->cells; depth++) {
    const Table *table = plan->steps[depth].table;
    if (table->costs || table->size > ENTRIES || table->longest > LONGEST) return false;
    if (count_sides(table->known) > table->keys) return false;
    if (!number_buckets(&filter, instance, table)) return false;
  }
  return true;
}

static void fill_tables(Filter *filter, const Instance *instance, const Step *step) {
  const Table *table = step->table;
  u8 bucket_of[ENTRIES] = {0};
  number_buckets(filter, instance, table);
  for (u32 i = 0; i < table->size; i++) {
    const u32 tile = table->candidates[i].tile;
    for (int side = 0, key = 0; side < 4; side++)
      if (table->known >> side & 1)
        bucket_of[i] += filter->key[key++][wanted_at(instance, tile, side)];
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

/* `is_open` says which planes hold an open seam: before the step, and on return after it. */
static void route_seams(Filter *filter, const Table *table, const Slots *slots, bool *is_open) {
  for (int side = 0, key = 0; side < 4; side++)
    if (table->known >> side & 1) is_open[filter->in[key++] = slots->in[side]] = false;
  for (u16 plane = 0; plane < MAX_STATE; plane++)
    if (is_open[plane]) filter->pass[filter->passed++] = plane;
  filter->opened = (u32)count_sides(table->open);
  for (u32 rank = 0; rank < filter->opened; rank++) is_open[slots->out[rank]] = true;
}

static bool make_level(LaneLevel *level, u32 planes, u32 longest) {
  /* An odd number of cache lines apart, the planes do not compete for the same ones. */
  const size_t stride = level->stride = (ROOM + LANES * (longest + 1)) | LANES;
  if (!(level->block = calloc(stride * (planes + 3) + LANES, 1))) return false;
  level->lane = level->block + stride;
  level->candidate = level->lane + stride;
  level->planes = level->candidate + stride + -(uintptr_t)level->block % LANES;
  return true;
}

static void lanes_free(Search *search) {
  Lanes *lanes = (Lanes *)search;
  for (u32 depth = 0; lanes->levels && depth <= lanes->packing->plan->instance->cells; depth++)
    free(lanes->levels[depth].block);
  free(lanes->levels);
  free(lanes->filters);
  free(lanes);
}

Search *lanes_new(Packing *packing) {
  const Plan *plan = packing->plan;
  const u32 cells = plan->instance->cells;
  Lanes *lanes = calloc(1, sizeof *lanes);
  if (!lanes) return NULL;
  lanes->packing = packing;
  lanes->filters = calloc(cells, sizeof *lanes->filters);
  lanes->levels = calloc((size_t)cells + 1, sizeof *lanes->levels);
  bool is_open[MAX_STATE] = {false};
  bool ok = lanes->filters && lanes->levels && make_level(lanes->levels, packing->size, 0);
  for (u32 depth = 0; ok && depth < cells; depth++) {
    const Step *step = plan->steps + depth;
    Filter *filter = lanes->filters + depth;
    fill_tables(filter, plan->instance, step);
    route_seams(filter, step->table, packing->slots + depth, is_open);
    filter->due = step->due == NONE ? NULL : packing->fields + step->due;
    ok = make_level(lanes->levels + depth + 1, packing->size, filter->longest);
  }
  if (!ok) {
    lanes_free(&lanes->search);
    return NULL;
  }
  for (u32 plane = 0; plane < packing->size; plane++)
    lanes->levels->planes[plane * lanes->levels->stride] = packing->root[plane];
  lanes->levels->count = 1;
  lanes->search = (Search){lanes_advance, lanes_free};
  return &lanes->search;
}
