/* The table of the ways to search an order to its end, the fastest first. */
#include "batch.h"

static bool any_packing(const Packing *packing) { return packing; }

/* Lines pay where most of them are blocked: where few other tiles fit the two sides that one does.
 * On planted boards, they break even at about 1.3 others. Many twins, as in text art, keep most
 * lines open whatever the other tiles are like. */
static bool is_sparse(const Packing *packing) {
  const Plan *plan = packing->plan;
  if (4 * plan->instance->kinds < 3 * plan->instance->cells) return false;
  u32 sparse = 0;
  for (u32 depth = 0; depth < plan->instance->cells; depth++) {
    const Table *table = plan->steps[depth].table;
    sparse += count_sides(table->known) >= 2 && table->rivals <= 2.3 * table->size;
  }
  return 2 * sparse > plan->instance->cells;
}

static const Method METHODS[] = {
    {"lanes", lanes_suit, any_packing, lanes_new, NULL},
    {"dominoes", dominoes_suit, any_packing, dominoes_new, sample_dominoes},
    {"lines", lines_suit, is_sparse, lines_new, sample_lines},
    {"sweep", any_packing, any_packing, sweep_new, NULL},
};

const Method *method_for(const Packing *packing, const char *name) {
  const Method *method = METHODS, *last = METHODS + sizeof METHODS / sizeof *METHODS - 1;
  for (; method < last; method++)
    if ((name ? !strcmp(name, method->name) : method->pays(packing)) && method->suits(packing))
      break;
  return method;
}
