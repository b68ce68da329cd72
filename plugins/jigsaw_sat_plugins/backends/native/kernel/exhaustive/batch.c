/* Packs partial boards into bytes, and takes one step for a whole batch of them, without branches.
 *
 * A backtracker spends most of its time on mispredicted branches: does this candidate fit, is the
 * bucket at its end? Taking one step for hundreds of partial boards at once turns those branches
 * into arithmetic: each loop here always writes its result, and advances only if it is wanted. */
#include "batch.h"

/* A search keeps a batch for each cell, so a larger board would take too much memory. */
enum { MAX_CELLS = 4096 };

/* Gives each kind's count a bit field within one byte of the state, from `byte` on. Returns the
 * first byte after them, or NONE if they don't fit. */
static u32 lay_out_stock(Packing *packing, u32 byte) {
  const Instance *instance = packing->plan->instance;
  u32 bit = 0;
  for (u32 kind = 0; kind < instance->kinds; kind++) {
    const bool endless = is_endless(instance, kind);
    u32 copies = endless ? 1 : instance->stock[kind], width = 1;
    if (copies > UINT8_MAX) return NONE;
    while (copies >> width) width++;
    if (bit + width > 8) byte++, bit = 0;
    if (byte >= MAX_STATE) return NONE;
    packing->fields[kind] = (Packed){(u16)byte, (u8)(((1 << width) - 1) << bit),
                                     (u8)(!endless << bit), {0}};
    packing->root[byte] |= (u8)(copies << bit);
    bit += width;
  }
  return byte + 1;
}

/* Gives each seam a byte of the state, from when its first cell is filled until its second is.
 * Returns the first byte after them, or NONE if they don't fit.
 *
 * The byte `zero` stands in for the sides that a step lacks: it is read as 0, and only 0 is written
 * to it. */
static u32 lay_out_seams(Packing *packing, u32 zero) {
  const Plan *plan = packing->plan;
  packing->zero = zero;
  u16 unused[MAX_STATE];
  u32 spare = 0, end = zero + 1;
  for (u32 depth = 0; depth < plan->instance->cells; depth++) {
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

/* Fills in a table's `packed`, `wants` and `variety`. Returns false without memory. */
static bool pack_table(const Packing *packing, Table *table) {
  const Instance *instance = packing->plan->instance;
  table->packed = malloc(((size_t)table->size + 1) * sizeof *table->packed);
  table->wants = calloc((size_t)table->size + 1, 4);
  if (!table->packed || !table->wants) return false;
  bool is_wanted[4][NO_COLOUR + 1] = {{false}};
  for (u32 i = 0; i < table->size; i++) {
    table->packed[i] = packing->fields[table->candidates[i].kind];
    for (int side = 0, rank = 0; side < 4; side++) {
      const u32 colour = instance->colour[4 * table->candidates[i].tile + side];
      if (table->open >> side & 1) table->packed[i].shows[rank++] = (u8)colour;
      const u8 wanted = table->wants[4 * i + side] = (u8)only_mate(instance, colour);
      table->variety[side] += wanted != NO_COLOUR && !is_wanted[side][wanted];
      is_wanted[side][wanted] = true;
    }
  }
  return true;
}

Packing *packing_new(const Plan *plan) {
  const Instance *instance = plan->instance;
  if (instance->colours > NO_COLOUR || instance->cells > MAX_CELLS) return NULL;
  Packing *packing = calloc(1, sizeof *packing);
  if (!packing) return NULL;
  packing->plan = plan;
  packing->fields = malloc(instance->kinds * sizeof *packing->fields);
  packing->slots = malloc(instance->cells * sizeof *packing->slots);
  u32 end = NONE;
  if (packing->fields && packing->slots) {
    if (instance->budgeted) memcpy(packing->root, &instance->budget, sizeof(u64));
    packing->stock = instance->budgeted ? sizeof(u64) : 0;
    end = lay_out_stock(packing, packing->stock);
  }
  end = end < MAX_STATE ? lay_out_seams(packing, end) : NONE;
  packing->size = (end + BLOCK - 1) / BLOCK * BLOCK;
  for (u32 depth = 0; end != NONE && depth < instance->cells; depth++)
    if (!plan->steps[depth].table->packed && !pack_table(packing, plan->steps[depth].table))
      end = NONE;
  if (end == NONE) {
    packing_free(packing);
    return NULL;
  }
  return packing;
}

void packing_free(Packing *packing) {
  if (!packing) return;
  FREE_ALL(packing->fields, packing->slots);
  stages_free(packing->stages);
  free(packing);
}

/* Keeps the matches for which `wanted` holds, in order. It may use `state` and `index`. */
#define KEEP(wanted)                           \
  do {                                         \
    size_t kept = 0;                           \
    for (size_t i = 0; i < found; i++) {       \
      const Match match = matches[i];              \
      const u8 *state = states + PARENT(match); \
      const size_t index = CANDIDATE(match);    \
      (void)state;                             \
      matches[kept] = match;                      \
      kept += (wanted);                        \
    }                                          \
    found = kept;                              \
  } while (0)

/* Filters `found` matches in place, by the sides that the bucket left unchecked, the stock, the
 * budget, and the step's forced tile and due kind. Returns how many are left. */
static size_t keep_allowed(const Packing *packing, u32 depth, const u8 *states,
                           Match *restrict matches, size_t found) {
  const Instance *instance = packing->plan->instance;
  const Step step = packing->plan->steps[depth];
  const Candidate *candidates = step.table->candidates;
  const Packed *packed = step.table->packed;
  for (int side = 0; side < 4; side++) {
    if (!(step.table->unchecked >> side & 1)) continue;
    const size_t slot = packing->slots[depth].in[side];
    const u8 *wants = step.table->wants + side;
    if (instance->one_mate) KEEP(wants[4 * index] == state[slot]);
    else
      KEEP(colours_fit(instance, instance->colour[4 * candidates[index].tile + side], state[slot]));
  }
  KEEP((state[packed[index].byte] & packed[index].mask) != 0);
  if (step.table->costs) KEEP(!((word_at(state) - step.table->costs[index]) & OVERDRAWN));
  if (step.forced != NONE) KEEP(candidates[index].tile == step.forced);
  if (step.due != NONE) {
    const Packed due = packing->fields[step.due];
    KEEP((state[due.byte] & due.mask) == (candidates[index].kind == step.due) * due.one);
  }
  return found;
}

/* Lists a match for each candidate in the bucket of each state, from the byte offset *next on,
 * until there are `room`. Advances *next, and returns how many it listed. */
static inline size_t list_buckets(const int keys, const Table table, const u8 *const shown[4],
                                  size_t size, size_t *next, size_t end, Match *restrict matches,
                                  size_t room) {
  size_t found = 0, at = *next;
  for (; at < end && found < room; at += size) {
    u32 bucket = shown[keys - 1][at];
    for (int key = keys - 1; key-- > 0;) bucket = prepend_key(&table, shown[key][at], bucket);
    const size_t length = table.start[bucket + 1] - table.start[bucket];
    const Match match = (Match)at << 32 | table.start[bucket];
    Match *out = matches + found;
    for (size_t i = 0; i < UNROLLED; i++) out[i] = match + i;
    if (length > UNROLLED)
      for (size_t i = UNROLLED; i < length; i++) out[i] = match + i;
    found += length;
  }
  *next = at;
  return found;
}

/* Writes a match for each candidate that each state can take at this depth, and returns how many.
 * It begins at state *next and advances that. It stops at state `count`, or after about `room`
 * matches. */
u32 batch_match(const Packing *packing, u32 depth, const u8 *states, u32 *next, u32 count,
                Match *matches, u32 room) {
  const Table *table = packing->plan->steps[depth].table;
  const u8 *shown[4];
  for (int key = 0; key < 4; key++) shown[key] = states + key_slot(packing, depth, key);
  const size_t size = packing->size, end = count * size;
  size_t at = *next * size, found;
  if (table->keys > 2) found = list_buckets(4, *table, shown, size, &at, end, matches, room);
  else found = list_buckets(2, *table, shown, size, &at, end, matches, room);
  *next = (u32)(at / size);
  return (u32)keep_allowed(packing, depth, states, matches, found);
}

/* Writes each match's child: a copy of its parent, with the piece taken from the stock and its
 * first two open seams set. */
static inline void place_sized(const u32 size, const Packed *packed, Slots slots, const u8 *states,
                               const Match *matches, u32 count, u8 *restrict child) {
  for (u32 i = 0; i < count; i++, child += size) {
    const u8 *state = states + PARENT(matches[i]);
    const Packed *tile = packed + CANDIDATE(matches[i]);
    for (u32 at = 0; at < size; at += BLOCK) memcpy(child + at, state + at, BLOCK);
    child[tile->byte] = state[tile->byte] - tile->one;
    child[slots.out[0]] = tile->shows[0];
    child[slots.out[1]] = tile->shows[1];
  }
}

/* Writes to `children` the state that results from each of `count` matches. */
void batch_place(const Packing *packing, u32 depth, const u8 *states, const Match *matches,
                 u32 count, u8 *children) {
  const Table *table = packing->plan->steps[depth].table;
  const Slots slots = packing->slots[depth];
  const u32 size = packing->size;
  switch (size) { /* a size known at compile time unrolls the copy */
    case 16: place_sized(16, table->packed, slots, states, matches, count, children); break;
    case 32: place_sized(32, table->packed, slots, states, matches, count, children); break;
    case 48: place_sized(48, table->packed, slots, states, matches, count, children); break;
    case 64: place_sized(64, table->packed, slots, states, matches, count, children); break;
    default: place_sized(size, table->packed, slots, states, matches, count, children);
  }
  for (u32 rank = 2; rank < rank_among(table->open, 4); rank++)
    for (u32 i = 0; i < count; i++)
      children[i * size + slots.out[rank]] = table->packed[CANDIDATE(matches[i])].shows[rank];
  for (u32 i = 0; table->costs && i < count; i++) {
    u64 left = word_at(states + PARENT(matches[i])) - table->costs[CANDIDATE(matches[i])];
    memcpy(children + i * size, &left, sizeof left);
  }
}
