/* The table of the methods that search an order to its end, the fastest first. */
#include "batch.h"

static bool any_packing(const Packing *packing) { return packing; }

/* The largest mean size of a candidate's bucket at which line look-ahead pays. On planted boards,
 * it breaks even where about 1.3 other tiles fit the two sides that one does. */
#define SPARSE_BUCKET 2.3
/* Many twins, as in text art, keep most lines open whatever the other tiles are like. So the kinds
 * must number this share of the cells. Chosen by trial. */
#define LEAST_KINDS 0.75

/* Returns whether, at most steps, few tiles fit the placed neighbours. Most lines are then blocked,
 * so line look-ahead pays. */
static bool is_sparse(const Packing *packing) {
  const Plan *plan = packing->plan;
  if (plan->instance->kinds < LEAST_KINDS * plan->instance->cells) return false;
  u32 sparse = 0;
  for (u32 depth = 0; depth < plan->instance->cells; depth++) {
    const Table *table = plan->steps[depth].table;
    sparse += count_sides(table->known) >= 2 && table->rivals <= SPARSE_BUCKET * table->size;
  }
  return 2 * sparse > plan->instance->cells;
}

static const Method METHODS[] = {
    {"simd_lanes", simd_lanes_suit, any_packing, simd_lanes_new, NULL},
    {"pair_tables", pair_tables_suit, any_packing, pair_tables_new, sample_pair_tables},
    {"line_lookahead", line_lookahead_suit, is_sparse, line_lookahead_new, sample_line_lookahead},
    {"batched", any_packing, any_packing, batched_new, NULL},
};

const Method *method_for(const Packing *packing, const char *name) {
  const Method *method = METHODS, *last = METHODS + sizeof METHODS / sizeof *METHODS - 1;
  for (; method < last; method++)
    if ((name ? !strcmp(name, method->name) : method->pays(packing)) && method->suits(packing))
      break;
  return method;
}
