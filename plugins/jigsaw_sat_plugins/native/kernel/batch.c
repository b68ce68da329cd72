/* A backtracker spends most of its time on mispredicted branches: does this candidate fit, is the
 * bucket at its end? Taking one step for hundreds of partial boards at once turns those branches
 * into arithmetic: each loop here writes its result always, and advances only if it is wanted. */
#include "kernel.h"

enum { MAX_CELLS = 4096 };

/* Each kind's count gets the bits that it needs, within one byte. Returns the bytes used. */
static u32 lay_out_stock(Packing *packing, u32 byte) {
  const Problem *problem = packing->plan->problem;
  u32 bit = 0;
  for (u32 kind = 0; kind < problem->kinds; kind++) {
    u32 copies = problem->stock[kind], width = 1;
    if (copies > UINT8_MAX) return NONE;
    while (copies >> width) width++;
    if (bit + width > 8) byte++, bit = 0;
    if (byte >= MAX_STATE) return NONE;
    packing->fields[kind] = (Packed){(u16)byte, (u8)(((1 << width) - 1) << bit), (u8)(1 << bit), {0}};
    packing->root[byte] |= (u8)(copies << bit);
    bit += width;
  }
  return byte + 1;
}

static u32 rank_among(unsigned sides, int side) {
  u32 rank = 0;
  while (side--) rank += sides >> side & 1;
  return rank;
}

/* A seam has a byte from when its first cell is filled until its second is. The byte `zero`
 * stands in for the sides that a step lacks: it is read as 0, and only 0 is written to it. */
static u32 lay_out_seams(Packing *packing, u32 zero) {
  const Plan *plan = packing->plan;
  packing->zero = zero;
  u16 unused[MAX_STATE];
  u32 spare = 0, end = zero + 1;
  for (u32 depth = 0; depth < plan->problem->cells; depth++) {
    const Step *step = plan->steps + depth;
    Slots *slots = packing->slots + depth;
    u32 before = spare, opened = rank_among(step->table->open, 4);
    for (int side = 0; side < 4; side++) {
      slots->in[side] = slots->out[side] = slots->closed[side] = (u16)zero;
      if (!(step->table->known >> side & 1)) continue;
      u32 earlier = step->earlier[side];
      u32 rank = rank_among(plan->steps[earlier].table->open, side ^ 2);
      unused[spare++] = slots->in[side] = packing->slots[earlier].out[rank];
    }
    for (u32 i = 0; i < opened; i++) slots->out[i] = spare ? unused[--spare] : (u16)end++;
    for (u32 i = before; i < spare; i++) slots->closed[i - before] = unused[i];
    if (end > MAX_STATE) return NONE;
  }
  return end;
}

static bool pack_table(const Packing *packing, Table *table) {
  const Problem *problem = packing->plan->problem;
  table->packed = malloc(((size_t)table->size + 1) * sizeof *table->packed);
  for (u32 i = 0; table->packed && i < table->size; i++) {
    Packed packed = packing->fields[table->candidates[i].kind];
    for (int side = 0, rank = 0; side < 4; side++)
      if (table->open >> side & 1)
        packed.shows[rank++] = (u8)problem->colour[4 * table->candidates[i].tile + side];
    table->packed[i] = packed;
  }
  return table->packed != NULL;
}

Packing *packing_new(const Plan *plan) {
  const Problem *problem = plan->problem;
  if (problem->colours > 256 || problem->cells > MAX_CELLS) return NULL;
  Packing *packing = calloc(1, sizeof *packing);
  if (!packing) return NULL;
  packing->plan = plan;
  packing->fields = malloc(problem->kinds * sizeof *packing->fields);
  packing->slots = malloc(problem->cells * sizeof *packing->slots);
  u32 end = NONE;
  if (packing->fields && packing->slots) {
    if (problem->budgeted) memcpy(packing->root, &problem->budget, sizeof(u64));
    end = lay_out_stock(packing, problem->budgeted ? sizeof(u64) : 0);
  }
  end = end < MAX_STATE ? lay_out_seams(packing, end) : NONE;
  for (u32 depth = 0; end != NONE && depth < problem->cells; depth++)
    if (!plan->steps[depth].table->packed && !pack_table(packing, plan->steps[depth].table))
      end = NONE;
  if (end == NONE) {
    packing_free(packing);
    return NULL;
  }
  packing->size = (end + BLOCK - 1) / BLOCK * BLOCK;
  return packing;
}

void packing_free(Packing *packing) {
  if (!packing) return;
  free(packing->fields);
  free(packing->slots);
  free(packing);
}

static inline u64 budget_of(const u8 *state) {
  u64 budget;
  memcpy(&budget, state, sizeof budget);
  return budget;
}

/* Keeps the pairs for which `wanted` holds, in order. It may use `state` and `index`. */
#define KEEP(wanted)                                \
  do {                                              \
    u32 kept = 0;                                   \
    for (u32 i = 0; i < found; i++) {               \
      const Pair pair = pairs[i];                   \
      const u8 *state = states + PARENT(pair);      \
      const u32 index = CANDIDATE(pair);            \
      (void)state;                                  \
      pairs[kept] = pair;                           \
      kept += (wanted);                             \
    }                                               \
    found = kept;                                   \
  } while (0)

/* The rules that few steps have. */
static u32 apply_rare_rules(const Packing *packing, u32 depth, const u8 *states, Pair *pairs,
                            u32 found) {
  const Problem *problem = packing->plan->problem;
  const Step *step = packing->plan->steps + depth;
  const Candidate *candidates = step->table->candidates;
  for (int side = 0; side < 4; side++) {
    const u32 slot = packing->slots[depth].in[side], *colour = problem->colour + side;
    if (step->table->unchecked >> side & 1)
      KEEP(colours_fit(problem, colour[4 * candidates[index].tile], state[slot]));
  }
  if (problem->budgeted) KEEP(!((budget_of(state) - candidates[index].cost) & OVERDRAWN));
  if (step->forced != NONE) KEEP(candidates[index].tile == step->forced);
  if (step->due != NONE) {
    const Packed due = packing->fields[step->due];
    KEEP((state[due.byte] & due.mask) == (candidates[index].kind == step->due ? due.one : 0));
  }
  return found;
}

/* Pairs the states from *next on with the candidates that they can take. Returns how many. */
u32 batch_match(const Packing *packing, u32 depth, const u8 *states, u32 *next, u32 count,
                Pair *restrict pairs, u32 room) {
  const Table table = *packing->plan->steps[depth].table;
  const Slots *slots = packing->slots + depth;
  const u32 first = table.key_side[0] < 0 ? packing->zero : slots->in[table.key_side[0]];
  const u32 second = table.key_side[1] < 0 ? packing->zero : slots->in[table.key_side[1]];
  const u32 size = packing->size, end = count * size;
  u32 found = 0, at = *next * size;
  for (; at < end && found < room; at += size) {
    const u32 *range = table.start + bucket_of(&table, states[at + first], states[at + second]);
    const u32 length = range[1] - range[0];
    const Pair pair = (Pair)at << 32 | range[0];
    Pair *out = pairs + found;
    u32 i = 0;
    do { /* four at a time: few buckets are longer, so this seldom repeats */
      out[i] = pair + i, out[i + 1] = pair + i + 1;
      out[i + 2] = pair + i + 2, out[i + 3] = pair + i + 3;
    } while ((i += 4) < length);
    found += length;
  }
  *next = at / size;
  KEEP((state[table.packed[index].byte] & table.packed[index].mask) != 0);
  return apply_rare_rules(packing, depth, states, pairs, found);
}

static inline void place_sized(const u32 size, const Packed *packed, Slots slots, const u8 *states,
                               const Pair *pairs, u32 count, u8 *restrict child) {
  for (u32 i = 0; i < count; i++, child += size) {
    const u8 *state = states + PARENT(pairs[i]);
    const Packed *tile = packed + CANDIDATE(pairs[i]);
    for (u32 at = 0; at < size; at += BLOCK) memcpy(child + at, state + at, BLOCK);
    child[tile->byte] = state[tile->byte] - tile->one;
    child[slots.out[0]] = tile->shows[0];
    child[slots.out[1]] = tile->shows[1];
  }
}

void batch_place(const Packing *packing, u32 depth, const u8 *states, const Pair *pairs,
                 u32 count, u8 *children) {
  const Table *table = packing->plan->steps[depth].table;
  const Slots slots = packing->slots[depth];
  const u32 size = packing->size;
  switch (size) { /* a size known at compile time unrolls the copy */
    case 16: place_sized(16, table->packed, slots, states, pairs, count, children); break;
    case 32: place_sized(32, table->packed, slots, states, pairs, count, children); break;
    case 48: place_sized(48, table->packed, slots, states, pairs, count, children); break;
    case 64: place_sized(64, table->packed, slots, states, pairs, count, children); break;
    default: place_sized(size, table->packed, slots, states, pairs, count, children);
  }
  for (u32 rank = 2; rank < rank_among(table->open, 4); rank++)
    for (u32 i = 0; i < count; i++)
      children[i * size + slots.out[rank]] = table->packed[CANDIDATE(pairs[i])].shows[rank];
  for (u32 i = 0; packing->plan->problem->budgeted && i < count; i++) {
    u64 left = budget_of(states + PARENT(pairs[i])) - table->candidates[CANDIDATE(pairs[i])].cost;
    memcpy(children + i * size, &left, sizeof left);
  }
}
