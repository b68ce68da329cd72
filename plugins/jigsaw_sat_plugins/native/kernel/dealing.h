/* The assignment problem, by shortest augmenting paths. Each kind has a price, and each cell takes
 * a kind that is cheapest for it, price included. Where that kind has run out, a chain of cells
 * change kinds, and the prices rise so that each of them still has a cheapest one.
 * concurring.h includes this. */

/* A bid is a cost with a number in its low bits, so that one minimum finds both. */
enum { NO_BID = 1 << 30 };
static inline int bid_of(int cost, u32 number) { return cost * MOST_DEALT + (int)number; }
static inline u32 number_in(int bid) { return (u32)bid % MOST_DEALT; }
static inline int cost_in(int bid) { return (bid - (int)number_in(bid)) / MOST_DEALT; }
static inline int least(int one, int other) { return one < other ? one : other; }

/* Which cells hold each kind: those from its `first` on, and `held` of them. */
typedef struct {
  u16 first[MOST_DEALT], held[MOST_DEALT], cells[MOST_DEALT], place_of[MOST_DEALT];
  bool has_exits[MOST_DEALT]; /* the kind's holders are those for which they were found */
} Hands;

VECTORS static void give(Deal *deal, Hands *hands, u32 cell, u32 kind, u32 place) {
  deal->kind_in[cell] = kind;
  hands->has_exits[kind] = false;
  hands->cells[hands->place_of[cell] = (u16)place] = (u16)cell;
}

/* Notes what it costs to reach each kind by way of this cell, less that kind's price. */
VECTORS static void reach_by(const Deal *deal, u32 cell, int cost, int *restrict ways) {
  const int16_t *costs = deal->costs + (size_t)deal->width * cell;
  for (u32 kind = 0, width = deal->width; kind < width; kind++)
    ways[kind] = least(ways[kind], bid_of(cost + costs[kind], cell));
}

/* A kind with many holders is passed again and again, so their best ways out are kept. */
VECTORS static const int *exits_of(Deal *deal, Hands *hands, u32 kind) {
  int *exits = deal->exits + (size_t)deal->width * kind;
  if (hands->has_exits[kind]) return exits;
  for (u32 other = 0, width = deal->width; other < width; other++) exits[other] = NO_BID;
  const u16 *holder = hands->cells + hands->first[kind];
  for (const u16 *end = holder + hands->held[kind]; holder < end; holder++)
    reach_by(deal, *holder, -deal->costs[deal->width * *holder + kind], exits);
  hands->has_exits[kind] = true;
  return exits;
}

/* Dijkstra's search from a cell without a piece, to a kind that has one left. */
VECTORS static void serve(Deal *deal, Hands *hands, u32 wanting) {
  const u32 width = deal->width;
  int ways[MOST_DEALT], settled[MOST_DEALT], tolls[MOST_DEALT], nearest;
  u32 reached[MOST_DEALT], count = 0;
  for (u32 kind = 0; kind < width; kind++) {
    ways[kind] = NO_BID;
    tolls[kind] = bid_of(deal->prices[kind], kind);
  }
  reach_by(deal, wanting, 0, ways);
  for (;;) {
    nearest = NO_BID;
    for (u32 kind = 0; kind < width; kind++)
      nearest = least(nearest, (ways[kind] & -MOST_DEALT) + tolls[kind]);
    const u32 kind = number_in(nearest);
    settled[kind] = ways[kind];
    if (hands->held[kind] < deal->stock[kind]) break;
    reached[count++] = kind;
    tolls[kind] = NO_BID; /* so that it is never the nearest again */
    const int *exits = exits_of(deal, hands, kind), so_far = settled[kind] & -MOST_DEALT;
    for (u32 other = 0; other < width; other++)
      ways[other] = least(ways[other], so_far + exits[other]);
  }
  while (count--)
    deal->prices[reached[count]] = cost_in(nearest) - cost_in(settled[reached[count]]);
  u32 kind = number_in(nearest), place = hands->first[kind] + hands->held[kind]++;
  for (u32 cell; (cell = number_in(settled[kind])) != wanting;) {
    const u32 old_kind = deal->kind_in[cell], old_place = hands->place_of[cell];
    give(deal, hands, cell, kind, place);
    kind = old_kind, place = old_place;
  }
  give(deal, hands, wanting, kind, place);
}

VECTORS static void deal_pieces(Deal *deal) {
  const u32 kinds = deal->kinds, width = deal->width;
  Hands hands;
  const int base = deal->prices[0]; /* only their differences matter */
  for (u32 kind = 0, first = 0; kind < kinds; first += deal->stock[kind++]) {
    hands.first[kind] = (u16)first;
    hands.held[kind] = hands.has_exits[kind] = 0;
    deal->prices[kind] -= base;
  }
  u32 wanting[MOST_DEALT], count = 0;
  for (u32 cell = 0; cell < deal->cells; cell++) {
    const int16_t *costs = deal->costs + (size_t)width * cell;
    int best = NO_BID;
    for (u32 kind = 0; kind < width; kind++)
      best = least(best, bid_of(costs[kind] + deal->prices[kind], kind));
    u32 kind = deal->kind_in[cell]; /* of equally cheap kinds, the one it had is likeliest free */
    if (costs[kind] + deal->prices[kind] > cost_in(best)) kind = number_in(best);
    if (hands.held[kind] == deal->stock[kind]) wanting[count++] = cell;
    else give(deal, &hands, cell, kind, hands.first[kind] + hands.held[kind]++);
  }
  while (count) serve(deal, &hands, wanting[--count]);
}
