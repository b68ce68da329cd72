/* A sweep of a small board, whose stock fits in a machine word. It needs no vector instructions.
 *
 * Each piece is a bit, and each bucket has a mask of the pieces that fit it. One AND then gives the
 * candidates that are in stock, so the others cost nothing. Of a kind's twins only one has its bit
 * set at a time: laying it passes the bit on to the next. As in batch.c, the loops write their
 * results always, and advance only if those are wanted. */
#include "words.h"

/* A seam's byte in a partial board, from its byte in a batch. */
static inline size_t seam_at(const Packing *packing, u32 slot) {
  return STOCK_BYTES + slot - packing->zero;
}

/* Pairs some of a level's partial boards with the moves that they can make. Returns how many. */
static u32 list_pairs(Level *level) {
  const Offer *offer = level->offers + level->next, *end = level->offers + level->end;
  Pair *restrict pairs = level->pairs;
  size_t count = 0;
  for (; offer < end && count < ROOM; offer++) {
    const Pair first = offer->first;
    u64 pieces = offer->pieces;
    pairs[count++] = first + lowest_bit(pieces);
    for (int i = 0; i < 2; i++) { /* few offers have more, so this saves a guess */
      pieces &= pieces - 1;
      pairs[count] = first + lowest_bit(pieces | (u64)1 << 63);
      count += pieces != 0;
    }
    while (pieces &= pieces - 1) pairs[count++] = first + lowest_bit(pieces);
  }
  level->next = (u32)(offer - level->offers);
  const Move *moves = level->menu->moves;
  for (size_t i = 0; level->menu->has_turns && i < count; i++)
    if (moves[CANDIDATE(pairs[i])].further)
      pairs[count++] = pairs[i] + moves[CANDIDATE(pairs[i])].further;
  return (u32)count;
}

static u32 tile_of(const Words *words, u32 depth, Pair pair) {
  const u16 place = words->levels[depth].menu->candidates[CANDIDATE(pair)];
  return words->packing->plan->steps[depth].table->candidates[place - 1].tile;
}

/* The rules that few steps have. */
static u32 keep_allowed(const Words *words, u32 depth, u32 count) {
  const Packing *packing = words->packing;
  const Instance *instance = packing->plan->instance;
  const Step *step = packing->plan->steps + depth;
  if (step->forced == NONE && step->due == NONE && !step->table->unchecked) return count;
  Level *level = words->levels + depth;
  const Place due = step->due == NONE ? (Place){0} : words->places[step->due];
  u32 kept = 0;
  for (u32 i = 0; i < count; i++) {
    const Pair pair = level->pairs[kept] = level->pairs[i];
    const u8 *state = level->states + PARENT(pair);
    const u32 tile = tile_of(words, depth, pair);
    const u64 flips = due.word == level->menu->word ? level->menu->moves[CANDIDATE(pair)].flips : 0;
    bool is_allowed = !((word_at(state + due.word) ^ flips) & due.bits);
    is_allowed &= step->forced == NONE || step->forced == tile;
    for (int side = 0; step->table->unchecked >> side; side++)
      if (step->table->unchecked >> side & 1)
        is_allowed &= colours_fit(instance, instance->colour[4 * tile + side],
                                  state[seam_at(packing, packing->slots[depth].in[side])]);
    kept += is_allowed;
  }
  return kept;
}

static inline void place_sized(const size_t size, const int sides, const Words *words, u32 depth,
                               u32 count) {
  const Packing *packing = words->packing;
  Level *level = words->levels + depth, *below = level + 1;
  const Table table = *packing->plan->steps[depth + 1].table;
  const Move *moves = level->menu->moves;
  const Bucket *buckets = below->menu->buckets;
  const size_t word = level->menu->word, next_word = below->menu->word;
  size_t out[4], in[4];
  for (int i = 0; i < sides; i++) {
    out[i] = seam_at(packing, packing->slots[depth].out[i]);
    in[i] = seam_at(packing, key_slot(packing, depth + 1, i));
  }
  u8 *restrict child = below->states;
  for (const Pair *pair = level->pairs, *end = pair + count; pair < end; pair++, child += size) {
    const u8 *state = level->states + PARENT(*pair);
    const Move *move = moves + CANDIDATE(*pair);
    const u64 stock = word_at(state + word) ^ move->flips;
    memcpy(child, state, size);
    memcpy(child + word, &stock, sizeof stock);
    for (int rank = 0; rank < sides; rank++) child[out[rank]] = move->shows[rank];
  }
  Offer *restrict offer = below->offers;
  Pair first = 0;
  for (const u8 *state = below->states; state < child; state += size, first += (Pair)size << 32) {
    u32 number = state[in[sides - 1]];
    for (int key = sides - 1; key-- > 0;) number = prepend_key(&table, state[in[key]], number);
    const u64 pieces = word_at(state + next_word) & buckets[number].fitting;
    offer->pieces = pieces;
    offer->first = first + buckets[number].row;
    offer += pieces != 0;
  }
  below->next = 0;
  below->end = (u32)(offer - below->offers);
}

/* Makes the next level's partial boards, and an offer for each that can go on. */
static void place(const Words *words, u32 depth, u32 count) {
  const Step *step = words->packing->plan->steps + depth;
  const bool has_few_sides = count_sides(step->table->open) <= 2 && step[1].table->keys <= 2;
  /* Numbers that are known at compile time unroll the loops. */
  if (words->size == 32 && has_few_sides) place_sized(32, 2, words, depth, count);
  else if (words->size == 32) place_sized(32, 4, words, depth, count);
  else if (has_few_sides) place_sized(48, 2, words, depth, count);
  else place_sized(48, 4, words, depth, count);
}

static void trace_board(const Words *words, u32 pair, u32 *board) {
  const Plan *plan = words->packing->plan;
  for (u32 depth = plan->instance->cells; depth-- > 0;) {
    board[plan->steps[depth].cell] = tile_of(words, depth, words->levels[depth].pairs[pair]);
    pair = PARENT(words->levels[depth].pairs[pair]) / words->size;
  }
}

Outcome words_advance(Search *search, Progress *progress, u64 until) {
  Words *words = (Words *)search;
  const u32 last = words->packing->plan->instance->cells - 1;
  while (!words->boards) {
    Level *level = words->levels + words->depth;
    if (progress->placements >= until) return PAUSED;
    if (level->next == level->end) {
      if (!words->depth) return EXHAUSTED;
      words->depth--;
      continue;
    }
    const u32 count = keep_allowed(words, words->depth, list_pairs(level));
    progress->placements += count;
    if (words->depth < last) place(words, words->depth++, count);
    else if (progress->counting) tally(progress, count);
    else words->boards = count;
  }
  tally(progress, 1);
  trace_board(words, --words->boards, progress->board);
  return FOUND;
}
