/* Beam search for the board with the fewest mismatches. It fills the cells in order, like a sweep,
 * but after each step it keeps only the most promising partial boards, and it may mismatch.
 *
 * Promise is the logarithm of the number of ways in which the edges that are left could be paired
 * off. A board gains by using up a colour, since the rest are then likelier to match. It loses by
 * showing a colour that few pieces can answer, and it pays a penalty for each mismatch. So both the
 * colours to use early and the moments to mismatch follow from the puzzle in hand. */
#include "kernel.h"

#include <math.h>

/* Scores are integers, with UNIT for a factor of e. The best children are found by counting them
 * into bins, of which the best parent's is near the top. */
enum { UNIT = 64, LOGS = 4096, BINS = 4096, BIN = 2, LOWEST = -BIN * BINS * 7 / 8 };
enum { FEW_TILES = 8 }; /* a later cell with no more, such as a pinned one, is planned for */

typedef struct {
  u16 supply, demand; /* of a colour: edges on unused pieces, and open seams that want it */
} Market;

/* A partial board. After it come its stock, a Market for each colour, and its open seams. */
typedef struct {
  u64 budget, hash;
  int32_t score;
  u32 mismatches;
} Head;

typedef struct {
  u32 word, mask, one; /* where a kind's copies are counted */
  int32_t reward;
} Field;

typedef struct {
  u32 parent, tile;
} Link;

typedef struct {
  Link link;
  int32_t score;
  u32 mismatches;
} Child;

typedef struct {
  Table *tables[4]; /* by which of the two known sides must fit, as bits */
  int known, side[2];
  u32 in[2], out[4]; /* slots among the open seams: by known side, and by side */
  u32 ahead[4];      /* by side: the domain of a later neighbour with few tiles, or NONE */
  Link *links;       /* how each state after this step came about */
} Stage;

struct Beam {
  Plan *plan;
  Stage *stages;
  Field *fields;
  u32 *mate;                   /* of each colour: its first, or itself if it has none */
  size_t size, markets, seams; /* of a state, and offsets in it */
  u8 *states, *next;
  u32 width, count, depth, bound;
  u64 seed;
  bool gives_partial;
  int32_t penalty, logs[LOGS];

  /* The choice among one step's children. */
  Child *children;
  u32 offered, above, bins[BINS]; /* `above` counts those that are not under the floor */
  int32_t floor;                  /* the least score that can still be kept */
  u32 *seen;                      /* a hash table of the new states */
};

#define STATE(beam, states, index) ((Head *)((states) + (index) * (beam)->size))
#define STOCK(state) ((u32 *)((Head *)(state) + 1))
#define MARKETS(beam, state) ((Market *)((u8 *)(state) + (beam)->markets))
#define SEAMS(beam, state) ((u32 *)((u8 *)(state) + (beam)->seams))

static inline int32_t log_of(const Beam *beam, int count) {
  return beam->logs[count < 0 ? 0 : count < LOGS ? count : LOGS - 1];
}

/* Gives each kind its bits and each open seam its slot, and finds each step's tables. */
static bool lay_out(Beam *beam) {
  const Instance *instance = beam->plan->instance;
  u32 word = 0, bit = 0, slots = 0, spare = 0;
  for (u32 kind = 0; kind < instance->kinds; kind++) {
    u32 width = 1;
    while (width < 31 && instance->stock[kind] >> width) width++;
    if (bit + width > 32) word++, bit = 0;
    beam->fields[kind] = (Field){word, ((1u << width) - 1) << bit, 1u << bit, 0};
    bit += width;
  }
  u32 *unused = malloc((2 * (size_t)instance->cells + 1) * sizeof *unused);
  bool ok = unused != NULL;
  for (u32 depth = 0; ok && depth < instance->cells; depth++) {
    const Step *step = beam->plan->steps + depth;
    Stage *stage = beam->stages + depth;
    const u8 known = step->table->known, open = step->table->open;
    for (int side = 0; side < 4; side++) {
      if (!(known >> side & 1)) continue;
      stage->side[stage->known] = side;
      unused[spare++] = stage->in[stage->known++] = beam->stages[step->earlier[side]].out[side ^ 2];
    }
    const u32 moves[4] = {0 - instance->columns, 1, instance->columns, NONE};
    for (int side = 0; side < 4; side++) {
      stage->ahead[side] = NONE;
      if (!(open >> side & 1)) continue;
      stage->out[side] = spare ? unused[--spare] : slots++;
      const u32 domain = instance->domain_of[step->cell + moves[side]];
      if (instance->domain_start[domain + 1] - instance->domain_start[domain] <= FEW_TILES)
        stage->ahead[side] = domain;
    }
    for (int fit = 0; ok && fit < 1 << stage->known; fit++) {
      const u8 sides = (u8)((fit & 1) << stage->side[0] | (fit >> 1) << stage->side[1]);
      stage->tables[fit] = plan_table(beam->plan, step->cell, sides, open | (known ^ sides));
      ok = stage->tables[fit] != NULL;
    }
  }
  free(unused);
  beam->markets = sizeof(Head) + (word + 1) * sizeof(u32);
  beam->seams = beam->markets + instance->colours * sizeof(Market);
  beam->size = (beam->seams + (slots + 1) * sizeof(u32) + 7) / 8 * 8;
  return ok;
}

static void fill_root(Beam *beam) {
  const Instance *instance = beam->plan->instance;
  memset(beam->states, 0, beam->size);
  ((Head *)beam->states)->budget = instance->budget;
  for (u32 tile = 0; tile < instance->tiles; tile++) {
    const u32 kind = instance->kind_of[tile], copies = instance->stock[kind];
    const Field field = beam->fields[kind];
    if (STOCK(beam->states)[field.word] & field.mask) continue; /* one tile stands for the kind */
    STOCK(beam->states)[field.word] |= copies * field.one & field.mask;
    for (int side = 0; side < 4; side++) {
      u16 *supply = &MARKETS(beam, beam->states)[instance->colour[4 * tile + side]].supply;
      *supply = (u16)((u64)*supply + copies < UINT16_MAX ? *supply + copies : UINT16_MAX);
    }
  }
  beam->count = 1;
}

Beam *beam_new(Plan *plan, BeamSettings settings) {
  const Instance *instance = plan->instance;
  Beam *beam = calloc(1, sizeof *beam);
  if (!beam) return NULL;
  beam->plan = plan;
  beam->stages = calloc(instance->cells, sizeof *beam->stages);
  beam->fields = malloc(instance->kinds * sizeof *beam->fields);
  beam->mate = malloc(instance->colours * sizeof *beam->mate);
  bool ok = beam->stages && beam->fields && beam->mate && lay_out(beam);
  if (ok) {
    beam->width = settings.width;
    beam->states = malloc(beam->width * beam->size);
    beam->next = malloc(beam->width * beam->size);
    beam->children = malloc(3 * (size_t)beam->width * sizeof *beam->children);
    beam->seen = malloc(4 * (size_t)beam->width * sizeof *beam->seen);
  }
  if (!ok || !beam->states || !beam->next || !beam->children || !beam->seen) {
    beam_free(beam);
    return NULL;
  }
  for (u32 colour = 0; colour < instance->colours; colour++)
    beam->mate[colour] = only_mate(instance, colour) == NONE ? colour : only_mate(instance, colour);
  for (int count = 0; count < LOGS; count++) beam->logs[count] = (int32_t)(UNIT * log(count + 1.5));
  beam->penalty = (int32_t)(UNIT * settings.penalty);
  for (u32 kind = 0; settings.rewards && kind < instance->kinds; kind++)
    beam->fields[kind].reward = settings.rewards[kind] * (UNIT / 16);
  beam->gives_partial = settings.rewards;
  beam->bound = settings.bound;
  beam->seed = settings.seed;
  fill_root(beam);
  return beam;
}

static inline u32 *bin_of(Beam *beam, int32_t score) { return beam->bins + (score - LOWEST) / BIN; }

/* Drops the children under the floor, and as many of those on it as are too many. */
static void compact(Beam *beam) {
  u32 kept = 0, ties = beam->width - (beam->above - *bin_of(beam, beam->floor));
  for (u32 i = 0; i < beam->offered; i++) {
    const int32_t over = beam->children[i].score - beam->floor;
    if (over < 0 || (over < BIN && !ties)) continue;
    ties -= over < BIN;
    beam->children[kept++] = beam->children[i];
  }
  *bin_of(beam, beam->floor) -= beam->above - kept;
  beam->offered = beam->above = kept;
}

static inline void offer(Beam *beam, Child child) {
  if (child.score >= LOWEST + BIN * BINS) child.score = LOWEST + BIN * BINS - 1;
  if (child.score < beam->floor) return;
  if (beam->offered == 3 * beam->width) compact(beam);
  beam->children[beam->offered++] = child;
  ++*bin_of(beam, child.score);
  for (beam->above++; beam->above - *bin_of(beam, beam->floor) >= beam->width; beam->floor += BIN)
    beam->above -= *bin_of(beam, beam->floor);
}

static bool some_tile_fits(const Instance *instance, u32 domain, int side, u32 colour) {
  for (u32 i = instance->domain_start[domain]; i < instance->domain_start[domain + 1]; i++)
    if (colours_fit(instance, colour, instance->colour[4 * instance->domain_tiles[i] + (side ^ 2)]))
      return true;
  return false;
}

/* What a tile's open sides, and those on the outline, do to the score. */
static inline int32_t prospects(const Beam *beam, const Market *markets, const u32 *colours) {
  const Table *table = beam->plan->steps[beam->depth].table;
  const u32 *ahead = beam->stages[beam->depth].ahead;
  int32_t score = 0;
  for (int side = 0; side < 4; side++) {
    if (table->known >> side & 1) continue;
    const Market *mine = markets + colours[side], *wanted = markets + beam->mate[colours[side]];
    if (!(table->open >> side & 1)) {
      score -= log_of(beam, mine->supply) / 2;
      continue;
    }
    score += log_of(beam, wanted->supply - wanted->demand) - log_of(beam, mine->supply);
    if (ahead[side] != NONE && !some_tile_fits(beam->plan->instance, ahead[side], side, colours[side]))
      score -= beam->penalty;
  }
  return score;
}

/* Offers the children of one state that fit just the known sides in `fit`. Returns how many. */
static inline u32 branch(Beam *beam, u32 parent, const int fit) {
  const Instance *instance = beam->plan->instance;
  const Step *step = beam->plan->steps + beam->depth;
  const Stage *stage = beam->stages + beam->depth;
  const Table *table = stage->tables[fit];
  const Head *head = STATE(beam, beam->states, parent);
  const Market *markets = MARKETS(beam, head);
  const u32 shown[2] = {SEAMS(beam, head)[stage->in[0]], SEAMS(beam, head)[stage->in[1]]};
  u32 bucket = 0, found = 0;
  for (int key = table->keys; key-- > 0;)
    bucket = prepend_key(table, shown[table->key_side[key] != stage->side[0]], bucket);
  for (u32 i = table->start[bucket]; i < table->start[bucket + 1]; i++) {
    const u32 tile = table->candidates[i].tile, *colours = instance->colour + 4 * tile;
    const Field field = beam->fields[table->candidates[i].kind];
    if (!(STOCK(head)[field.word] & field.mask)) continue;
    if ((head->budget - step_cost(instance, step, tile)) & OVERDRAWN) continue;
    Child child = {{parent, tile}, head->score + field.reward, head->mismatches};
    int fitting = 0;
    for (int n = 0; n < stage->known; n++) {
      const int32_t mine = log_of(beam, markets[colours[stage->side[n]]].supply);
      if (colours_fit(instance, colours[stage->side[n]], shown[n])) {
        fitting |= 1 << n;
        child.score -= mine;
      } else {
        child.mismatches++;
        child.score -= beam->penalty + (mine + log_of(beam, markets[beam->mate[shown[n]]].supply)) / 2;
      }
    }
    if (fitting != fit || (step->forced != NONE && step->forced != tile)) continue;
    found++;
    /* A little noise breaks ties, and makes each seed a different search. */
    child.score += prospects(beam, markets, colours) + (int32_t)(next_random(&beam->seed) & 3);
    if (child.mismatches < beam->bound) offer(beam, child);
  }
  return found;
}

/* Children that fit come first, since they raise the floor above most of those that don't. */
static void choose_children(Beam *beam) {
  const Stage *stage = beam->stages + beam->depth;
  const int all = (1 << stage->known) - 1;
  u32 *found = beam->seen; /* which is free until the children are placed */
  beam->floor = LOWEST;
  beam->offered = beam->above = 0;
  memset(beam->bins, 0, sizeof beam->bins);
  for (u32 i = 0; i < beam->count; i++) found[i] = branch(beam, i, all);
  for (u32 i = 0; all && i < beam->count; i++) {
    const Head *head = STATE(beam, beam->states, i);
    int32_t hope = head->score - beam->penalty + UNIT;
    for (int n = 0; n < stage->known; n++)
      hope -= log_of(beam, MARKETS(beam, head)[beam->mate[SEAMS(beam, head)[stage->in[n]]]].supply);
    if (hope < beam->floor || head->mismatches + 1 >= beam->bound) continue;
    for (int fit = all - 1; fit > 0; fit--) found[i] += branch(beam, i, fit);
    if (all == 1 || (!found[i] && hope - beam->penalty >= beam->floor)) branch(beam, i, 0);
  }
  compact(beam);
}

static void place(const Beam *beam, Child child, Head *head) {
  const Instance *instance = beam->plan->instance;
  const Step *step = beam->plan->steps + beam->depth;
  const Stage *stage = beam->stages + beam->depth;
  const u32 kind = instance->kind_of[child.link.tile], *colours = instance->colour + 4 * child.link.tile;
  memcpy(head, STATE(beam, beam->states, child.link.parent), beam->size);
  Market *markets = MARKETS(beam, head);
  u32 *seams = SEAMS(beam, head);
  head->score = child.score;
  head->mismatches = child.mismatches;
  head->budget -= step_cost(instance, step, child.link.tile);
  STOCK(head)[beam->fields[kind].word] -= beam->fields[kind].one;
  head->hash += mixed(kind);
  for (int n = 0; n < stage->known; n++) {
    markets[beam->mate[seams[stage->in[n]]]].demand--;
    head->hash -= mixed((u64)(stage->in[n] + 1) << 32 | seams[stage->in[n]]);
  }
  for (int side = 0; side < 4; side++) {
    markets[colours[side]].supply -= markets[colours[side]].supply > 0;
    if (!(step->table->open >> side & 1)) continue;
    markets[beam->mate[colours[side]]].demand++;
    seams[stage->out[side]] = colours[side];
    head->hash += mixed((u64)(stage->out[side] + 1) << 32 | colours[side]);
  }
}

/* States with the same stock and the same open seams have the same future, so one of them stays. */
static bool place_children(Beam *beam) {
  Link *links = beam->stages[beam->depth].links = malloc((beam->offered + 1) * sizeof *links);
  if (!links) return false;
  u32 mask = 1, kept = 0;
  while (mask + 1 < 2 * beam->offered) mask = 2 * mask + 1;
  memset(beam->seen, 0, ((size_t)mask + 1) * sizeof *beam->seen);
  int32_t best = LOWEST;
  for (u32 i = 0; i < beam->offered; i++)
    if (beam->children[i].score > best) best = beam->children[i].score;
  for (u32 i = 0; i < beam->offered; i++) {
    Head *head = STATE(beam, beam->next, kept);
    place(beam, beam->children[i], head);
    head->score -= best;
    u32 slot = (u32)(head->hash >> 32) & mask, equal;
    while ((equal = beam->seen[slot]) && STATE(beam, beam->next, equal - 1)->hash != head->hash)
      slot = (slot + 1) & mask;
    if (!equal) {
      links[kept] = beam->children[i].link;
      beam->seen[slot] = ++kept;
    } else if (head->mismatches < STATE(beam, beam->next, equal - 1)->mismatches) {
      links[equal - 1] = beam->children[i].link;
      memcpy(STATE(beam, beam->next, equal - 1), head, beam->size);
    }
  }
  u8 *spent = beam->states;
  beam->states = beam->next;
  beam->next = spent;
  beam->count = kept;
  beam->depth++;
  return true;
}

Outcome beam_advance(Beam *beam, Progress *progress, u64 until) {
  const u32 cells = beam->plan->instance->cells;
  while (beam->count && beam->depth < cells) {
    if (progress->placements >= until) return PAUSED;
    choose_children(beam);
    if (!beam->offered && beam->gives_partial) break;
    if (!place_children(beam)) return NO_MEMORY;
    progress->placements += beam->count;
  }
  if (!beam->count) return EXHAUSTED;
  u32 best = 0;
  for (u32 i = 0; i < beam->count; i++) {
    const Head *one = STATE(beam, beam->states, i), *leader = STATE(beam, beam->states, best);
    if (beam->gives_partial ? one->score > leader->score : one->mismatches < leader->mismatches) best = i;
  }
  memset(progress->board, 0xFF, cells * sizeof *progress->board);
  for (u32 depth = beam->depth; depth-- > 0; best = beam->stages[depth].links[best].parent)
    progress->board[beam->plan->steps[depth].cell] = beam->stages[depth].links[best].tile;
  beam->count = 0;
  return FOUND;
}

void beam_free(Beam *beam) {
  if (!beam) return;
  for (u32 depth = 0; depth < beam->depth; depth++) free(beam->stages[depth].links);
  void *parts[] = {beam->stages, beam->fields, beam->mate, beam->states, beam->next,
                   beam->children, beam->seen, beam};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) free(parts[i]);
}
