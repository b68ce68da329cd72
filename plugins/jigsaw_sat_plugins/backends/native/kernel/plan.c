/* Builds a plan: the steps of one order of the cells, and a table of candidates for each.
 *
 * With the order fixed, each step knows in advance which neighbours are placed. So its candidates
 * can be sorted once by what those neighbours must show, and steps that are alike share a table. */
#include "kernel.h"

/* An unhashed table may have BUCKETS_PER_TILE for each of its tiles, and EXTRA_BUCKETS more on a
 * board of up to FEW_CELLS. That keeps the memory in step with the board. Chosen by trial. */
enum { BUCKETS_PER_TILE = 8, EXTRA_BUCKETS = 8192, FEW_CELLS = 1024 };

/* Chooses the sides that key a table's buckets, and the number of buckets.
 *
 * It takes as many sides as keep the table small. If two are already too many, they are hashed, and
 * checked afterwards. A colour with several mates is filed under each, so there is then only one
 * key. */
static void choose_buckets(Table *table, const Instance *instance, u32 tiles) {
  const u64 small =
      BUCKETS_PER_TILE * (u64)tiles + (instance->cells <= FEW_CELLS ? EXTRA_BUCKETS : 1);
  u64 direct = 1;
  for (int side = 0; side < 4 && (instance->one_mate || !table->keys); side++) {
    if (!(table->known >> side & 1)) continue;
    if (table->keys >= 2 && (direct > small || direct * instance->colours > small)) break;
    table->key_side[table->keys++] = side;
    direct *= instance->colours;
  }
  const bool exact = direct <= small;
  u64 buckets = 1;
  while (buckets < (exact ? direct : tiles)) buckets *= 2;
  table->mask = (u32)(buckets - 1);
  table->stride = exact ? instance->colours : 0x9e3779b1u; /* Knuth's multiplicative hash */
  table->unchecked = table->known;
  for (int key = 0; exact && key < table->keys; key++)
    table->unchecked ^= 1 << table->key_side[key];
}

u64 tile_cost(const Instance *instance, u32 tile, u8 known, u8 open) {
  unsigned framed = 0;
  for (int side = 0; side < 4; side++)
    framed |= (instance->colour[4 * tile + side] == instance->frame) << side;
  const int neighbours = count_sides(known | open);
  const bool corner_piece = framed & (framed >> 1 | framed << 3);
  return BUDGET(count_sides(framed & open), framed && neighbours == 4,
                corner_piece && neighbours > 2, 0) + spare_cost(instance, tile);
}

/* Fills in the table's `costs`, if any candidate draws on the budget. Returns false without
 * memory. */
static bool price_candidates(Table *table, const Instance *instance) {
  for (u32 i = 0; instance->budgeted && i < table->size; i++) {
    const u64 cost = tile_cost(instance, table->candidates[i].tile, table->known, table->open);
    if (!cost) continue;
    if (!table->costs && !(table->costs = calloc(table->size, sizeof *table->costs))) return false;
    table->costs[i] = cost;
  }
  return true;
}

/* Makes one pass of the counting sort that files a domain's tiles in a table's buckets. It counts
 * while `candidates` is NULL, and otherwise fills. `latest` keeps a tile from entering a bucket
 * twice when two of its mates share one. */
static void sort_pass(Table *table, const Instance *instance, u32 domain, u32 *latest) {
  static const u32 nothing = 0;
  if (latest) memset(latest, 0xff, ((size_t)table->mask + 1) * sizeof *latest);
  for (u32 i = instance->domain_start[domain]; i < instance->domain_start[domain + 1]; i++) {
    u32 tile = instance->domain_tiles[i];
    const u32 *mates = &nothing;
    u32 count = 1, later_keys = 0;
    for (int key = table->keys; count && key-- > 0;) {
      const u32 *range = instance->mate_start + instance->colour[4 * tile + table->key_side[key]];
      later_keys = prepend_key(table, *mates, later_keys);
      mates = instance->mates + range[0];
      count = range[1] - range[0];
    }
    for (u32 m = 0; m < count; m++) {
      u32 bucket = prepend_key(table, mates[m], later_keys);
      if (latest && latest[bucket] == i) continue;
      if (latest) latest[bucket] = i;
      if (!table->candidates) table->start[bucket + 2]++;
      else
        table->candidates[table->start[bucket + 1]++] = (Candidate){tile, instance->kind_of[tile]};
    }
  }
}

static void shuffle(Candidate *candidates, u32 count, u64 *seed) {
  for (; count > 1; count--) {
    u32 other = (u32)(next_random(seed) % count);
    Candidate last = candidates[count - 1];
    candidates[count - 1] = candidates[other];
    candidates[other] = last;
  }
}

/* Files a domain's tiles in an empty table. Returns false without memory. */
static bool fill_table(Table *table, const Instance *instance, u32 domain, u64 *seed) {
  choose_buckets(table, instance,
                 instance->domain_start[domain + 1] - instance->domain_start[domain]);
  size_t buckets = (size_t)table->mask + 1;
  u32 *latest = instance->one_mate ? NULL : malloc(buckets * sizeof *latest);
  table->start = calloc(buckets + 2, sizeof *table->start);
  if ((latest || instance->one_mate) && table->start) {
    sort_pass(table, instance, domain, latest);
    u64 size = 0;
    for (size_t b = 2; b < buckets + 2; b++) {
      if (table->start[b] > table->longest) table->longest = table->start[b];
      table->rivals += (u64)table->start[b] * table->start[b];
      table->start[b] = (u32)(size += table->start[b]);
    }
    table->size = (u32)size;
    if (size < NONE / 2) table->candidates = malloc((size + 1) * sizeof *table->candidates);
  }
  if (table->candidates) {
    sort_pass(table, instance, domain, latest);
    for (size_t b = 0; *seed && b < buckets; b++)
      shuffle(table->candidates + table->start[b], table->start[b + 1] - table->start[b], seed);
  }
  free(latest);
  return table->candidates && price_candidates(table, instance);
}

Table *plan_table(Plan *plan, u32 cell, u8 known, u8 open, u64 *seed) {
  const u32 domain = plan->instance->domain_of[cell];
  for (Table *table = plan->tables[domain]; table; table = table->next)
    if (table->known == known && table->open == open) return table;
  Table *table = calloc(1, sizeof *table);
  if (!table) return NULL;
  *table = (Table){.known = known, .open = open, .next = plan->tables[domain]};
  plan->tables[domain] = table;
  return fill_table(table, plan->instance, domain, seed) ? table : NULL;
}

/* Sets each step's `due`: where a step is the last chance of just one kind, that kind must run out
 * there. This is what makes a corner piece held to two corners halve the search. Returns false
 * without memory. */
static bool mark_due_kinds(Plan *plan) {
  const Instance *instance = plan->instance;
  bool *seen = calloc((size_t)instance->kinds + instance->domains, sizeof *seen);
  if (!seen) return false;
  bool *seen_domain = seen + instance->kinds;
  for (u32 depth = instance->cells; depth-- > 0;) {
    Step *step = plan->steps + depth;
    u32 domain = instance->domain_of[step->cell], expiring = 0;
    if (seen_domain[domain]) continue;
    seen_domain[domain] = true;
    for (u32 i = instance->domain_start[domain]; i < instance->domain_start[domain + 1]; i++) {
      u32 kind = instance->kind_of[instance->domain_tiles[i]];
      if (!seen[kind]) step->due = expiring++ ? NONE : kind;
      seen[kind] = true;
    }
  }
  free(seen);
  return true;
}

bool plan_build(Plan *plan, const Instance *instance, const u32 *order, u64 seed) {
  const u32 cells = instance->cells;
  plan->instance = instance;
  plan->steps = malloc(cells * sizeof *plan->steps);
  plan->tables = calloc(instance->domains, sizeof *plan->tables);
  u32 *step_of = malloc(cells * sizeof *step_of);
  bool ok = plan->steps && plan->tables && step_of;
  for (u32 depth = 0; ok && depth < cells; depth++) step_of[order[depth]] = depth;
  for (u32 depth = 0; ok && depth < cells; depth++) {
    const u32 cell = order[depth];
    Step *step = plan->steps + depth;
    *step = (Step){.cell = cell, .due = NONE, .forced = NONE};
    u8 known = 0, open = 0;
    for (int side = 0; side < 4; side++) {
      const u32 neighbour = cell_beside(instance, cell, side);
      if (neighbour == NONE) continue;
      step->earlier[side] = step_of[neighbour];
      if (step->earlier[side] < depth) known |= 1 << side;
      else open |= 1 << side;
    }
    step->table = plan_table(plan, cell, known, open, &seed);
    ok = step->table != NULL;
  }
  free(step_of);
  return ok && (instance->has_spare || mark_due_kinds(plan));
}

void plan_free(Plan *plan) {
  for (u32 domain = 0; plan->tables && domain < plan->instance->domains; domain++)
    for (Table *table = plan->tables[domain], *next; table; table = next) {
      next = table->next;
      FREE_ALL(table->start, table->candidates, table->costs, table->packed, table->wants, table);
    }
  FREE_ALL(plan->tables, plan->steps);
}
