/* Making and freeing a sweep in words: a bit for each piece, and each step's menu. */
#include "words.h"

enum { MOST_CANDIDATES = 64 * MOST_TURNS }; /* in a table */

/* If one word is too few, the kinds of the largest table get the second: the inner pieces, say. */
static bool deal_places(const Plan *plan, Place *places) {
  const Instance *instance = plan->instance;
  const Table *largest = plan->steps->table;
  u64 total = 0, used[WORDS] = {0};
  for (u32 kind = 0; kind < instance->kinds; kind++) {
    places[kind] = (Place){0, is_endless(instance, kind) ? 1 : instance->stock[kind]};
    total += places[kind].bits; /* for now, how many */
  }
  for (u32 depth = 0; depth < instance->cells; depth++)
    if (plan->steps[depth].table->size > largest->size) largest = plan->steps[depth].table;
  for (u32 i = 0; total > 64 && i < largest->size; i++)
    places[largest->candidates[i].kind].word = 8;
  for (Place *place = places; place < places + instance->kinds; place++) {
    const u64 first = used[place->word / 8], count = place->bits;
    if ((used[place->word / 8] += count) > 64) return false;
    place->bits = count ? ~(u64)0 >> (64 - count) << first : 0;
  }
  return true;
}

bool words_suit(const Packing *packing) {
  const Plan *plan = packing->plan;
  Place places[64 * WORDS];
  if (plan->instance->kinds > 64 * WORDS || !deal_places(plan, places)) return false;
  if (packing->seams > MOST_SEAMS) return false;
  for (const Step *step = plan->steps; step < plan->steps + plan->instance->cells; step++) {
    const Table *table = step->table;
    if (table->costs || table->size > MOST_CANDIDATES) return false;
    u8 turns[64 * WORDS] = {0};
    for (u32 i = 0, bucket = 0; i < table->size; i++) {
      const u32 kind = table->candidates[i].kind;
      if (i == table->start[bucket + 1]) memset(turns, 0, sizeof turns);
      while (i == table->start[bucket + 1]) bucket++;
      if (++turns[kind] > MOST_TURNS || places[kind].word != places[table->candidates->kind].word)
        return false;
    }
  }
  return true;
}

/* The first row from this one on in which these bits are free. Rows overlap, to save cache. */
static u32 free_row(const Menu *menu, u64 bits, u32 row) {
  for (u64 left = bits; left;)
    if (menu->candidates[row + lowest_bit(left)]) row++, left = bits;
    else left &= left - 1;
  return row;
}

/* Adds a candidate's move for one of its kind's bits, after those for the piece's other turns. */
static void add_move(Menu *menu, u32 row, u32 bit, Move move, u32 candidate) {
  u32 at = row + bit;
  if (menu->candidates[at]) {
    while (menu->moves[at].further) at += menu->moves[at].further;
    menu->moves[at].further = (int)free_row(menu, 1, at) - (int)at;
    at += menu->moves[at].further;
    menu->has_turns = true;
  }
  menu->moves[at] = move;
  menu->candidates[at] = (u16)(candidate + 1);
}

static bool fill_menu(Menu *menu, const Words *words, const Table *table) {
  size_t moves = 64 * ((size_t)table->filled + 1);
  for (u32 i = 0; i < table->size; i++)
    for (u64 left = words->places[table->candidates[i].kind].bits; left; left &= left - 1) moves++;
  menu->buckets = calloc((size_t)table->mask + 1, sizeof *menu->buckets);
  menu->moves = malloc(moves * sizeof *menu->moves);
  menu->candidates = calloc(moves, sizeof *menu->candidates);
  if (!menu->buckets || !menu->moves || !menu->candidates) return false;
  for (u32 number = 0, row = 0; number <= table->mask; number++) {
    Bucket *bucket = menu->buckets + number;
    const u32 from = table->start[number], to = table->start[number + 1];
    for (u32 i = from; i < to; i++)
      bucket->fitting |= words->places[table->candidates[i].kind].bits;
    bucket->row = row = free_row(menu, bucket->fitting, row);
    /* First turns go in first, so that a further turn can't take one's place. */
    for (int is_further = 0; is_further < 2; is_further++) {
      u64 seen = 0;
      for (u32 i = from; i < to; i++) {
        const u32 kind = table->candidates[i].kind;
        const Place place = words->places[kind];
        const u64 flipped = is_endless(words->packing->plan->instance, kind) ? 0 : place.bits;
        const bool is_now = ((seen & place.bits) != 0) == is_further;
        for (u64 left = is_now ? place.bits : 0; left; left &= left - 1) {
          Move move = {(u64)3 << lowest_bit(left) & flipped, {0}, 0};
          memcpy(move.shows, table->packed[i].shows, sizeof move.shows);
          add_move(menu, row, lowest_bit(left), move, i);
        }
        seen |= place.bits;
        menu->word = place.word;
      }
    }
  }
  return true;
}

static void words_free(Search *search) {
  Words *words = (Words *)search;
  for (u32 depth = 0; words->menus && depth < words->packing->plan->instance->cells; depth++) {
    free(words->menus[depth].buckets);
    free(words->menus[depth].moves);
    free(words->menus[depth].candidates);
  }
  free(words->menus);
  free(words->levels);
  free(words);
}

Search *words_new(Packing *packing) {
  const Plan *plan = packing->plan;
  const u32 cells = plan->instance->cells;
  Words *words = calloc(1, sizeof *words);
  if (!words) return NULL;
  *words = (Words){{words_advance, words_free}, packing, .size = packing->seams <= 16 ? 32 : 48,
                   .menus = calloc(cells, sizeof(Menu)), .levels = malloc(cells * sizeof(Level))};
  bool ok = words->menus && words->levels && deal_places(plan, words->places);
  for (u32 depth = 0; ok && depth < cells; depth++) {
    u32 first = 0;
    while (plan->steps[first].table != plan->steps[depth].table) first++;
    words->levels[depth].menu = words->menus + first;
    ok = first < depth || fill_menu(words->menus + depth, words, plan->steps[depth].table);
  }
  if (!ok) {
    words_free(&words->search);
    return NULL;
  }
  u64 stock[WORDS] = {0};
  for (const Place *it = words->places; it < words->places + plan->instance->kinds; it++)
    stock[it->word / 8] |= it->bits & (0 - it->bits);
  memset(words->levels->states, 0, words->size);
  memcpy(words->levels->states, stock, sizeof stock);
  const Menu *first = words->menus; /* it has no keys, and so one bucket */
  words->levels->offers[0] = (Offer){stock[first->word / 8] & first->buckets->fitting, 0};
  words->levels->next = 0;
  words->levels->end = words->levels->offers->pieces != 0;
  return &words->search;
}
