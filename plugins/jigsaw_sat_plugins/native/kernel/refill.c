/* Filling the empty cells of a board as well as can be, with no mismatch. A cell that nothing fits
 * is left empty.
 *
 * It is a beam search in which each partial board chooses its own next cell: the one with the
 * fewest candidates. So a rare piece is joined by its neighbours at once, and blank areas come
 * last. A placement scores the logarithm of how much likelier its tile is to fit than by chance. */
#include "tile_sets.h"

/* A VACANT cell has not been tried yet, and a GAP is one that nothing fits. */
enum { VACANT = UINT16_MAX, GAP = VACANT - 1 };
enum { MANY = 12 };         /* candidates are counted only so far */
#define HOPELESS (-1000.0f) /* the ease of a cell with no candidate */

/* A vacant cell beside a filled one. */
typedef struct {
  u32 cell, kinds; /* a bit for each counted candidate's kind, modulo 32 */
  float ease;      /* the cell with the least is filled next */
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
  RefillSettings settings;
  size_t stock, supply, tiles, borders; /* offsets in a state */
  Child children[2 * WIDEST_REFILL];          /* the best so far, in falling order */
  u32 offered;
} Refill;

#define PART(type, state, offset) ((type *)((u8 *)(state) + (offset)))
#define IN_STOCK(state) PART(u64, state, sizeof(State)) /* a set of tiles */
#define STOCK(state) PART(u16, state, refill->stock)
#define SUPPLY(state) PART(u16, state, refill->supply) /* of each colour: edges on unused pieces */
#define TILES(state) PART(u16, state, refill->tiles)
#define BORDERS(state) PART(Border, state, refill->borders)

/* Lists up to `most` tiles that can go in the cell. Returns how many. */
static inline u32 candidates(const Refill *refill, const State *state, u32 cell, u16 *tiles,
                             u32 most) {
  const TileSets *sets = refill->sets;
  const u64 *facing[4],
      *domain = sets->of_domain + (size_t)refill->instance->domain_of[cell] * sets->words;
  for (int side = 0; side < 4; side++) {
    const u32 other = sets->beside[4 * cell + side];
    const u32 tile = other == NONE ? VACANT : TILES(state)[other];
    facing[side] =
        tile >= GAP
            ? domain
            : sets->fitting + (4 * (size_t)refill->instance->colour[4 * tile + (side ^ 2)] + side) *
                                  sets->words;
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

static void assess(const Refill *refill, State *state, Border *border) {
  u16 tiles[MANY];
  const u32 count = candidates(refill, state, border->cell, tiles, MANY);
  u32 copies = 0;
  border->kinds = 0;
  for (u32 i = 0; i < count; i++) {
    const u32 kind = refill->instance->kind_of[tiles[i]];
    copies += STOCK(state)[kind];
    border->kinds |= 1u << kind % 32;
  }
  if (!count && border->ease != HOPELESS) state->score -= refill->settings.gap_penalty;
  const float *logs = refill->sets->logs;
  border->ease = !count ? HOPELESS
                        : (count == 1 ? -10 : 0.6f * logs[count]) + 0.4f * logs[(u16)copies] +
                              refill->settings.delays[border->cell];
}

/* Lays a tile or a GAP, without a thought for the borders. Returns whether its kind ran out. */
static bool lay(const Refill *refill, State *state, u32 cell, u32 tile) {
  const Instance *instance = refill->instance;
  TILES(state)[cell] = (u16)tile;
  state->left--;
  state->hash += mixed((u64)cell << 1 | (tile == GAP));
  if (tile == GAP) return false;
  const u32 kind = instance->kind_of[tile];
  state->budget -= spare_cost(instance, tile);
  state->hash += mixed(~(u64)kind);
  for (int side = 0; side < 4; side++) {
    const u32 colour = instance->colour[4 * tile + side],
              other = refill->sets->beside[4 * cell + side];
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
  const u64 *of_kind = refill->sets->of_kind + (size_t)kind * refill->sets->words;
  for (u32 word = 0; word < refill->sets->words; word++) IN_STOCK(state)[word] &= ~of_kind[word];
  return true;
}

static void add_border(const Refill *refill, State *state, u32 cell) {
  Border *border = BORDERS(state) + state->borders++;
  *border = (Border){.cell = cell};
  assess(refill, state, border);
}

static void choose_cell(const Refill *refill, State *state) {
  if (!state->borders && state->left) { /* nothing filled touches a vacant cell */
    u32 first = NONE;
    for (u32 cell = 0; cell < refill->instance->cells; cell++)
      if (TILES(state)[cell] == VACANT &&
          (first == NONE || refill->settings.delays[cell] < refill->settings.delays[first]))
        first = cell;
    add_border(refill, state, first);
  }
  const Border *borders = BORDERS(state);
  u32 next = 0;
  for (u32 i = 1; i < state->borders; i++) next = borders[i].ease < borders[next].ease ? i : next;
  state->next = next;
}

/* Fills the state's next cell. Only the borders that this touches are assessed again. */
static void advance(const Refill *refill, State *state, u32 tile) {
  Border *borders = BORDERS(state);
  const u32 cell = borders[state->next].cell, *beside = refill->sets->beside + 4 * cell;
  borders[state->next] = borders[--state->borders];
  const u32 spent = lay(refill, state, cell, tile) ? 1u << refill->instance->kind_of[tile] % 32 : 0;
  unsigned bordering = 0;
  for (u32 i = 0; tile != GAP && i < state->borders; i++) {
    const u32 other = borders[i].cell;
    const unsigned sides = (other == beside[0]) | (other == beside[1]) << 1 |
                           (other == beside[2]) << 2 | (other == beside[3]) << 3;
    bordering |= sides;
    if (sides | (borders[i].kinds & spent)) assess(refill, state, borders + i);
  }
  for (int side = 0; tile != GAP && side < 4; side++)
    if (beside[side] != NONE && TILES(state)[beside[side]] == VACANT && !(bordering >> side & 1))
      add_border(refill, state, beside[side]);
  choose_cell(refill, state);
}

static inline void offer(Refill *refill, Child child) {
  const u32 most = 2 * refill->settings.width;
  if (refill->offered == most && child.score <= refill->children[most - 1].score) return;
  u32 at = refill->offered < most ? refill->offered++ : most - 1;
  for (; at && refill->children[at - 1].score < child.score; at--)
    refill->children[at] = refill->children[at - 1];
  refill->children[at] = child;
}

static void branch(Refill *refill, const State *state, u32 parent, u16 *tiles) {
  const Instance *instance = refill->instance;
  const TileSets *sets = refill->sets;
  const u32 cell = BORDERS(state)[state->next].cell, *beside = sets->beside + 4 * cell;
  const u32 count = candidates(refill, state, cell, tiles, NONE);
  const float edges = sets->logs[4 * state->left];
  bool is_gap = true;
  for (u32 i = 0; i < count; i++) {
    const u32 tile = tiles[i], kind = instance->kind_of[tile];
    if ((state->budget - spare_cost(instance, tile)) & OVERDRAWN) continue;
    float score = state->score + refill->settings.rewards[kind] + sets->logs[STOCK(state)[kind]] +
                  sets->symmetry[kind] - edges;
    for (int side = 0; side < 4; side++)
      if (beside[side] != NONE && TILES(state)[beside[side]] < GAP)
        score += edges - sets->logs[SUPPLY(state)[instance->colour[4 * tile + side]]];
    score +=
        (float)(next_random(&refill->settings.seed) & 255) / 512; /* it makes each seed differ */
    offer(refill, (Child){score, parent, tile});
    is_gap = false;
  }
  if (is_gap)
    offer(refill, (Child){state->score - (count ? refill->settings.gap_penalty : 0), parent, GAP});
}

static void fill_root(const Refill *refill, State *root, const u32 *board) {
  const Instance *instance = refill->instance;
  *root = (State){.budget = instance->budget, .left = instance->cells};
  memset(IN_STOCK(root), 0xFF, refill->stock - sizeof *root);
  memset(STOCK(root), 0, refill->tiles - refill->stock);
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
      lay(refill, root, cell, board[cell]);
  for (u32 cell = 0; cell < instance->cells; cell++) {
    bool is_border = false;
    for (const u32 *other = refill->sets->beside + 4 * cell;
         other < refill->sets->beside + 4 * cell + 4; other++)
      is_border |= *other != NONE && TILES(root)[*other] != VACANT;
    if (is_border && TILES(root)[cell] == VACANT) add_border(refill, root, cell);
  }
  choose_cell(refill, root);
}

/* What the pieces that are left over cost: a gap each, and their rewards. */
static float shortfall(const Refill *refill, const State *state) {
  float total = 0;
  for (u32 kind = 0; kind < refill->instance->kinds; kind++)
    total += STOCK(state)[kind] * (refill->settings.gap_penalty + refill->settings.rewards[kind]);
  return total;
}

u64 refill_board(const Instance *instance, RefillSettings settings, u32 *board) {
  const TileSets *sets = instance->sets;
  Refill storage = {.instance = instance, .sets = sets, .settings = settings}, *refill = &storage;
  refill->stock = sizeof(State) + sets->words * sizeof(u64);
  refill->supply = refill->stock + instance->kinds * sizeof(u16);
  refill->tiles = refill->supply + instance->colours * sizeof(u16);
  refill->borders = (refill->tiles + instance->cells * sizeof(u16) + 7) / 8 * 8;
  const size_t size = (refill->borders + instance->cells * sizeof(Border) + 7) / 8 * 8,
               half = settings.width * size;
  u8 *memory = malloc(2 * half + instance->tiles * sizeof(u16)), *states = memory;
  if (!memory) return 0;
  fill_root(refill, (State *)states, board);
  u64 placements = 1, hashes[WIDEST_REFILL];
  u32 count = 1;
  while (((State *)states)->left) {
    u8 *next = states == memory ? memory + half : memory;
    refill->offered = 0;
    for (u32 i = 0; i < count; i++)
      branch(refill, PART(State, states, i * size), i, PART(u16, memory, 2 * half));
    count = 0;
    for (const Child *child = refill->children;
         child < refill->children + refill->offered && count < settings.width; child++) {
      const State *parent = PART(State, states, child->parent * size);
      State *state =
          memcpy(next + count * size, parent, refill->borders + parent->borders * sizeof(Border));
      state->score = child->score;
      advance(refill, state, child->tile);
      u32 equal = 0;
      for (hashes[count] = state->hash; hashes[equal] != state->hash;) equal++;
      count += equal == count;
      placements++;
    }
    states = next;
  }
  const State *best = (State *)states;
  for (u32 i = 1; i < count; i++)
    if (shortfall(refill, PART(State, states, i * size)) < shortfall(refill, best))
      best = PART(State, states, i * size);
  for (u32 cell = 0; cell < instance->cells; cell++)
    board[cell] = TILES(best)[cell] == GAP ? instance->tiles : TILES(best)[cell];
  free(memory);
  return placements;
}
