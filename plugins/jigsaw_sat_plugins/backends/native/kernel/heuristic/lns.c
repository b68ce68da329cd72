/* One round of large neighbourhood search (LNS): it fills as many empty cells of a board as it can,
 * with no mismatch. A cell that nothing fits is left empty. lns.py chooses the cells to clear.
 *
 * It is a beam search in which each partial board chooses its own next cell: the one with the
 * fewest candidates (the fail-first rule). So a rare piece is joined by its neighbours at once, and
 * blank areas come last. A placement scores the logarithm of how much likelier its tile is to fit
 * than by chance. */
#include "lns.h"

/* A VACANT cell has not been tried yet, and a GAP is one that nothing fits. */
enum { VACANT = UINT16_MAX, GAP = VACANT - 1 };

/* These were chosen by trial. Candidates are counted only up to MOST_COUNTED. CHILD_ROOM times the
 * width are kept as children, since some will prove equal. A random byte over NOISE_DIVISOR is
 * added to each score, so that each seed gives a different search. */
enum { MOST_COUNTED = 12, CHILD_ROOM = 2, NOISE_DIVISOR = 512 };
/* A cell's priority is a weighted sum of the logarithms of its candidates and of their copies. */
#define CANDIDATES_WEIGHT 0.6f
#define COPIES_WEIGHT 0.4f
#define ONE_CANDIDATE (-10.0f)  /* takes the place of the first term, so that forced cells lead */
#define NO_CANDIDATE (-1000.0f) /* is the whole priority, so that gaps come before even those */

/* A vacant cell beside a filled one. */
typedef struct {
  u32 cell, kinds; /* a bit for each counted candidate's kind, modulo 32 */
  float priority;  /* the cell with the least is filled next */
} Border;

/* A partial board. Its arrays follow it in memory, and the macros below find them. */
typedef struct {
  u64 hash, budget;
  float score;
  u32 borders, next, left; /* `next` is a border, and `left` counts the vacant cells */
} State;

typedef struct {
  float score;
  u32 parent, tile;
} Child;

typedef struct {
  const Instance *instance;
  const TileSets *sets;
  LnsSettings settings;
  size_t stock, supply, tiles, borders; /* offsets in a state */
  Child children[CHILD_ROOM * WIDEST_LNS]; /* the best so far, in falling order */
  u32 offered;
} Lns;

#define PART(type, state, offset) ((type *)((u8 *)(state) + (offset)))
#define IN_STOCK(state) PART(u64, state, sizeof(State)) /* a set of tiles */
#define STOCK(state) PART(u16, state, lns->stock)
#define SUPPLY(state) PART(u16, state, lns->supply) /* of each colour: edges on unused pieces */
#define TILES(state) PART(u16, state, lns->tiles)
#define BORDERS(state) PART(Border, state, lns->borders)

/* Lists up to `most` tiles that are in stock and fit the cell's filled neighbours. Returns how
 * many. */
static inline u32 candidates(const Lns *lns, const State *state, u32 cell, u16 *tiles,
                             u32 most) {
  const TileSets *sets = lns->sets;
  const u64 *facing[4],
      *domain = sets->of_domain + (size_t)lns->instance->domain_of[cell] * sets->words;
  for (int side = 0; side < 4; side++) {
    const u32 other = sets->beside[4 * cell + side];
    const u32 tile = other == NONE ? VACANT : TILES(state)[other];
    facing[side] = domain;
    if (tile >= GAP) continue;
    const size_t shown = lns->instance->colour[4 * tile + (side ^ 2)];
    facing[side] = sets->fitting + (4 * shown + side) * sets->words;
  }
  u32 count = 0;
  for (u32 word = 0; word < sets->words; word++) {
    u64 bits = IN_STOCK(state)[word] & domain[word];
    for (bits &= facing[0][word] & facing[1][word] & facing[2][word] & facing[3][word]; bits;
         bits &= bits - 1) {
      tiles[count++] = (u16)(64 * word + lowest_bit(bits));
      if (count == most) return count;
    }
  }
  return count;
}

/* Updates a border cell's `kinds` and `priority`. The state pays the gap penalty when the cell
 * loses its last candidate. */
static void assess(const Lns *lns, State *state, Border *border) {
  u16 tiles[MOST_COUNTED];
  const u32 count = candidates(lns, state, border->cell, tiles, MOST_COUNTED);
  u32 copies = 0;
  border->kinds = 0;
  for (u32 i = 0; i < count; i++) {
    const u32 kind = lns->instance->kind_of[tiles[i]];
    copies += STOCK(state)[kind];
    border->kinds |= 1u << kind % 32;
  }
  if (!count && border->priority != NO_CANDIDATE) state->score -= lns->settings.gap_penalty;
  const float *logs = lns->sets->logs;
  const float choices = count == 1 ? ONE_CANDIDATE : CANDIDATES_WEIGHT * logs[count];
  const float delay = lns->settings.delays[border->cell];
  border->priority = count ? choices + COPIES_WEIGHT * logs[(u16)copies] + delay : NO_CANDIDATE;
}

/* Lays a tile or a GAP in a cell, without updating the borders. Returns whether the tile's kind ran
 * out. */
static bool lay(const Lns *lns, State *state, u32 cell, u32 tile) {
  const Instance *instance = lns->instance;
  TILES(state)[cell] = (u16)tile;
  state->left--;
  state->hash += mixed((u64)cell << 1 | (tile == GAP));
  if (tile == GAP) return false;
  const u32 kind = instance->kind_of[tile];
  state->budget -= spare_cost(instance, tile);
  state->hash += mixed(~(u64)kind);
  for (int side = 0; side < 4; side++) {
    const u32 colour = instance->colour[4 * tile + side],
              other = lns->sets->beside[4 * cell + side];
    SUPPLY(state)[colour]--;
    if (other == NONE) continue;
    /* Only the open seams stay in the hash, so boards with the same future count as one. */
    const u32 beside = TILES(state)[other];
    if (beside == VACANT) state->hash += mixed((u64)(4 * cell + side + 1) << 32 | colour);
    else if (beside != GAP)
      state->hash -= mixed((u64)(4 * other + (side ^ 2) + 1) << 32 |
                           instance->colour[4 * beside + (side ^ 2)]);
  }
  if (--STOCK(state)[kind]) return false;
  const u64 *of_kind = lns->sets->of_kind + (size_t)kind * lns->sets->words;
  for (u32 word = 0; word < lns->sets->words; word++) IN_STOCK(state)[word] &= ~of_kind[word];
  return true;
}

static void add_border(const Lns *lns, State *state, u32 cell) {
  Border *border = BORDERS(state) + state->borders++;
  *border = (Border){.cell = cell};
  assess(lns, state, border);
}

/* Sets the state's `next` to the border cell whose `priority` is lowest. */
static void choose_cell(const Lns *lns, State *state) {
  if (!state->borders && state->left) { /* nothing filled touches a vacant cell */
    u32 first = NONE;
    for (u32 cell = 0; cell < lns->instance->cells; cell++)
      if (TILES(state)[cell] == VACANT &&
          (first == NONE || lns->settings.delays[cell] < lns->settings.delays[first]))
        first = cell;
    add_border(lns, state, first);
  }
  const Border *borders = BORDERS(state);
  u32 next = 0;
  for (u32 i = 1; i < state->borders; i++)
    next = borders[i].priority < borders[next].priority ? i : next;
  state->next = next;
}

/* Lays a tile or a GAP in the state's next cell, and chooses the cell after it. Only the borders
 * that this affects are assessed again. */
static void advance(const Lns *lns, State *state, u32 tile) {
  Border *borders = BORDERS(state);
  const u32 cell = borders[state->next].cell, *beside = lns->sets->beside + 4 * cell;
  borders[state->next] = borders[--state->borders];
  const u32 spent = lay(lns, state, cell, tile) ? 1u << lns->instance->kind_of[tile] % 32 : 0;
  unsigned bordering = 0;
  for (u32 i = 0; tile != GAP && i < state->borders; i++) {
    const u32 other = borders[i].cell;
    const unsigned sides = (other == beside[0]) | (other == beside[1]) << 1 |
                           (other == beside[2]) << 2 | (other == beside[3]) << 3;
    bordering |= sides;
    if (sides | (borders[i].kinds & spent)) assess(lns, state, borders + i);
  }
  for (int side = 0; tile != GAP && side < 4; side++)
    if (beside[side] != NONE && TILES(state)[beside[side]] == VACANT && !(bordering >> side & 1))
      add_border(lns, state, beside[side]);
  choose_cell(lns, state);
}

/* Inserts a child in the sorted list, if it is among the best so far. */
static inline void offer(Lns *lns, Child child) {
  const u32 most = CHILD_ROOM * lns->settings.width;
  if (lns->offered == most && child.score <= lns->children[most - 1].score) return;
  u32 at = lns->offered < most ? lns->offered++ : most - 1;
  for (; at && lns->children[at - 1].score < child.score; at--)
    lns->children[at] = lns->children[at - 1];
  lns->children[at] = child;
}

/* Offers a child for each tile that can go in the state's next cell, or a GAP if none can. `tiles`
 * is scratch space. */
static void branch(Lns *lns, const State *state, u32 parent, u16 *tiles) {
  const Instance *instance = lns->instance;
  const TileSets *sets = lns->sets;
  const u32 cell = BORDERS(state)[state->next].cell, *beside = sets->beside + 4 * cell;
  const u32 count = candidates(lns, state, cell, tiles, NONE);
  const float edges = sets->logs[4 * state->left];
  bool is_gap = true;
  for (u32 i = 0; i < count; i++) {
    const u32 tile = tiles[i], kind = instance->kind_of[tile];
    if ((state->budget - spare_cost(instance, tile)) & OVERDRAWN) continue;
    float score = state->score + lns->settings.rewards[kind] + sets->logs[STOCK(state)[kind]] +
                  sets->symmetry[kind] - edges;
    for (int side = 0; side < 4; side++)
      if (beside[side] != NONE && TILES(state)[beside[side]] < GAP)
        score += edges - sets->logs[SUPPLY(state)[instance->colour[4 * tile + side]]];
    score += (float)(next_random(&lns->settings.seed) & UINT8_MAX) / NOISE_DIVISOR;
    offer(lns, (Child){score, parent, tile});
    is_gap = false;
  }
  if (is_gap)
    offer(lns, (Child){state->score - (count ? lns->settings.gap_penalty : 0), parent, GAP});
}

/* Sets up the first state, from the tiles that are already on `board`. */
static void fill_root(const Lns *lns, State *root, const u32 *board) {
  const Instance *instance = lns->instance;
  *root = (State){.budget = instance->budget, .left = instance->cells};
  memset(IN_STOCK(root), 0xFF, lns->stock - sizeof *root);
  memset(STOCK(root), 0, lns->tiles - lns->stock);
  memset(TILES(root), 0xFF, instance->cells * sizeof(u16));
  for (u32 tile = 0; tile < instance->tiles; tile++) {
    const u32 kind = instance->kind_of[tile];
    if (STOCK(root)[kind]) continue; /* one tile stands for the kind */
    STOCK(root)[kind] = (u16)instance->stock[kind];
    for (int side = 0; side < 4; side++)
      SUPPLY(root)[instance->colour[4 * tile + side]] += STOCK(root)[kind];
  }
  for (u32 cell = 0; cell < instance->cells; cell++)
    if (board[cell] < instance->tiles && STOCK(root)[instance->kind_of[board[cell]]])
      lay(lns, root, cell, board[cell]);
  for (u32 cell = 0; cell < instance->cells; cell++) {
    bool is_border = false;
    for (const u32 *other = lns->sets->beside + 4 * cell;
         other < lns->sets->beside + 4 * cell + 4; other++)
      is_border |= *other != NONE && TILES(root)[*other] != VACANT;
    if (is_border && TILES(root)[cell] == VACANT) add_border(lns, root, cell);
  }
  choose_cell(lns, root);
}

/* Returns the cost of a state's unused pieces: a gap penalty and a reward for each. */
static float shortfall(const Lns *lns, const State *state) {
  float total = 0;
  for (u32 kind = 0; kind < lns->instance->kinds; kind++)
    total += STOCK(state)[kind] * (lns->settings.gap_penalty + lns->settings.rewards[kind]);
  return total;
}

u64 lns_refill(const Instance *instance, LnsSettings settings, u32 *board) {
  const TileSets *sets = instance->sets;
  Lns storage = {.instance = instance, .sets = sets, .settings = settings}, *lns = &storage;
  lns->stock = sizeof(State) + sets->words * sizeof(u64);
  lns->supply = lns->stock + instance->kinds * sizeof(u16);
  lns->tiles = lns->supply + instance->colours * sizeof(u16);
  lns->borders = (lns->tiles + instance->cells * sizeof(u16) + 7) / 8 * 8;
  const size_t size = (lns->borders + instance->cells * sizeof(Border) + 7) / 8 * 8,
               half = settings.width * size;
  u8 *memory = malloc(2 * half + instance->tiles * sizeof(u16)), *states = memory;
  if (!memory) return 0;
  fill_root(lns, (State *)states, board);
  u64 placements = 1, hashes[WIDEST_LNS];
  u32 count = 1;
  while (((State *)states)->left) {
    u8 *next = states == memory ? memory + half : memory;
    lns->offered = 0;
    for (u32 i = 0; i < count; i++)
      branch(lns, PART(State, states, i * size), i, PART(u16, memory, 2 * half));
    count = 0;
    for (const Child *child = lns->children;
         child < lns->children + lns->offered && count < settings.width; child++) {
      const State *parent = PART(State, states, child->parent * size);
      State *state =
          memcpy(next + count * size, parent, lns->borders + parent->borders * sizeof(Border));
      state->score = child->score;
      advance(lns, state, child->tile);
      u32 equal = 0;
      for (hashes[count] = state->hash; hashes[equal] != state->hash;) equal++;
      count += equal == count;
      placements++;
    }
    states = next;
  }
  const State *best = (State *)states;
  for (u32 i = 1; i < count; i++)
    if (shortfall(lns, PART(State, states, i * size)) < shortfall(lns, best))
      best = PART(State, states, i * size);
  for (u32 cell = 0; cell < instance->cells; cell++)
    board[cell] = TILES(best)[cell] == GAP ? instance->tiles : TILES(best)[cell];
  free(memory);
  return placements;
}
