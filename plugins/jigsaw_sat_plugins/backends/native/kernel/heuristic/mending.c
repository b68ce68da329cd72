/* Filling the empty cells of a board as well as can be, with no mismatch. A cell that nothing fits
 * is left empty.
 *
 * It is a beam search in which each partial board chooses its own next cell: the one with the
 * fewest candidates. So a rare piece is joined by its neighbours at once, and blank areas come
 * last. A placement scores the logarithm of how much likelier its tile is to fit than by chance. */
#include "mending.h"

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
  MendingSettings settings;
  size_t stock, supply, tiles, borders; /* offsets in a state */
  Child children[2 * WIDEST_MENDING];          /* the best so far, in falling order */
  u32 offered;
} Mending;

#define PART(type, state, offset) ((type *)((u8 *)(state) + (offset)))
#define IN_STOCK(state) PART(u64, state, sizeof(State)) /* a set of tiles */
#define STOCK(state) PART(u16, state, mending->stock)
#define SUPPLY(state) PART(u16, state, mending->supply) /* of each colour: edges on unused pieces */
#define TILES(state) PART(u16, state, mending->tiles)
#define BORDERS(state) PART(Border, state, mending->borders)

/* Lists up to `most` tiles that can go in the cell. Returns how many. */
static inline u32 candidates(const Mending *mending, const State *state, u32 cell, u16 *tiles,
                             u32 most) {
  const TileSets *sets = mending->sets;
  const u64 *facing[4],
      *domain = sets->of_domain + (size_t)mending->instance->domain_of[cell] * sets->words;
  for (int side = 0; side < 4; side++) {
    const u32 other = sets->beside[4 * cell + side];
    const u32 tile = other == NONE ? VACANT : TILES(state)[other];
    facing[side] =
        tile >= GAP
            ? domain
            : sets->fitting + (4 * (size_t)mending->instance->colour[4 * tile + (side ^ 2)] + side) *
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

static void assess(const Mending *mending, State *state, Border *border) {
  u16 tiles[MANY];
  const u32 count = candidates(mending, state, border->cell, tiles, MANY);
  u32 copies = 0;
  border->kinds = 0;
  for (u32 i = 0; i < count; i++) {
    const u32 kind = mending->instance->kind_of[tiles[i]];
    copies += STOCK(state)[kind];
    border->kinds |= 1u << kind % 32;
  }
  if (!count && border->ease != HOPELESS) state->score -= mending->settings.gap_penalty;
  const float *logs = mending->sets->logs;
  border->ease = !count ? HOPELESS
                        : (count == 1 ? -10 : 0.6f * logs[count]) + 0.4f * logs[(u16)copies] +
                              mending->settings.delays[border->cell];
}

/* Lays a tile or a GAP, without a thought for the borders. Returns whether its kind ran out. */
static bool lay(const Mending *mending, State *state, u32 cell, u32 tile) {
  const Instance *instance = mending->instance;
  TILES(state)[cell] = (u16)tile;
  state->left--;
  state->hash += mixed((u64)cell << 1 | (tile == GAP));
  if (tile == GAP) return false;
  const u32 kind = instance->kind_of[tile];
  state->budget -= spare_cost(instance, tile);
  state->hash += mixed(~(u64)kind);
  for (int side = 0; side < 4; side++) {
    const u32 colour = instance->colour[4 * tile + side],
              other = mending->sets->beside[4 * cell + side];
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
  const u64 *of_kind = mending->sets->of_kind + (size_t)kind * mending->sets->words;
  for (u32 word = 0; word < mending->sets->words; word++) IN_STOCK(state)[word] &= ~of_kind[word];
  return true;
}

static void add_border(const Mending *mending, State *state, u32 cell) {
  Border *border = BORDERS(state) + state->borders++;
  *border = (Border){.cell = cell};
  assess(mending, state, border);
}

static void choose_cell(const Mending *mending, State *state) {
  if (!state->borders && state->left) { /* nothing filled touches a vacant cell */
    u32 first = NONE;
    for (u32 cell = 0; cell < mending->instance->cells; cell++)
      if (TILES(state)[cell] == VACANT &&
          (first == NONE || mending->settings.delays[cell] < mending->settings.delays[first]))
        first = cell;
    add_border(mending, state, first);
  }
  const Border *borders = BORDERS(state);
  u32 next = 0;
  for (u32 i = 1; i < state->borders; i++) next = borders[i].ease < borders[next].ease ? i : next;
  state->next = next;
}

/* Fills the state's next cell. Only the borders that this touches are assessed again. */
static void advance(const Mending *mending, State *state, u32 tile) {
  Border *borders = BORDERS(state);
  const u32 cell = borders[state->next].cell, *beside = mending->sets->beside + 4 * cell;
  borders[state->next] = borders[--state->borders];
  const u32 spent = lay(mending, state, cell, tile) ? 1u << mending->instance->kind_of[tile] % 32 : 0;
  unsigned bordering = 0;
  for (u32 i = 0; tile != GAP && i < state->borders; i++) {
    const u32 other = borders[i].cell;
    const unsigned sides = (other == beside[0]) | (other == beside[1]) << 1 |
                           (other == beside[2]) << 2 | (other == beside[3]) << 3;
    bordering |= sides;
    if (sides | (borders[i].kinds & spent)) assess(mending, state, borders + i);
  }
  for (int side = 0; tile != GAP && side < 4; side++)
    if (beside[side] != NONE && TILES(state)[beside[side]] == VACANT && !(bordering >> side & 1))
      add_border(mending, state, beside[side]);
  choose_cell(mending, state);
}

static inline void offer(Mending *mending, Child child) {
  const u32 most = 2 * mending->settings.width;
  if (mending->offered == most && child.score <= mending->children[most - 1].score) return;
  u32 at = mending->offered < most ? mending->offered++ : most - 1;
  for (; at && mending->children[at - 1].score < child.score; at--)
    mending->children[at] = mending->children[at - 1];
  mending->children[at] = child;
}

static void branch(Mending *mending, const State *state, u32 parent, u16 *tiles) {
  const Instance *instance = mending->instance;
  const TileSets *sets = mending->sets;
  const u32 cell = BORDERS(state)[state->next].cell, *beside = sets->beside + 4 * cell;
  const u32 count = candidates(mending, state, cell, tiles, NONE);
  const float edges = sets->logs[4 * state->left];
  bool is_gap = true;
  for (u32 i = 0; i < count; i++) {
    const u32 tile = tiles[i], kind = instance->kind_of[tile];
    if ((state->budget - spare_cost(instance, tile)) & OVERDRAWN) continue;
    float score = state->score + mending->settings.rewards[kind] + sets->logs[STOCK(state)[kind]] +
                  sets->symmetry[kind] - edges;
    for (int side = 0; side < 4; side++)
      if (beside[side] != NONE && TILES(state)[beside[side]] < GAP)
        score += edges - sets->logs[SUPPLY(state)[instance->colour[4 * tile + side]]];
    score +=
        (float)(next_random(&mending->settings.seed) & 255) / 512; /* it makes each seed differ */
    offer(mending, (Child){score, parent, tile});
    is_gap = false;
  }
  if (is_gap)
    offer(mending, (Child){state->score - (count ? mending->settings.gap_penalty : 0), parent, GAP});
}

static void fill_root(const Mending *mending, State *root, const u32 *board) {
  const Instance *instance = mending->instance;
  *root = (State){.budget = instance->budget, .left = instance->cells};
  memset(IN_STOCK(root), 0xFF, mending->stock - sizeof *root);
  memset(STOCK(root), 0, mending->tiles - mending->stock);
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
      lay(mending, root, cell, board[cell]);
  for (u32 cell = 0; cell < instance->cells; cell++) {
    bool is_border = false;
    for (const u32 *other = mending->sets->beside + 4 * cell;
         other < mending->sets->beside + 4 * cell + 4; other++)
      is_border |= *other != NONE && TILES(root)[*other] != VACANT;
    if (is_border && TILES(root)[cell] == VACANT) add_border(mending, root, cell);
  }
  choose_cell(mending, root);
}

/* What the pieces that are left over cost: a gap each, and their rewards. */
static float shortfall(const Mending *mending, const State *state) {
  float total = 0;
  for (u32 kind = 0; kind < mending->instance->kinds; kind++)
    total += STOCK(state)[kind] * (mending->settings.gap_penalty + mending->settings.rewards[kind]);
  return total;
}

u64 mend_board(const Instance *instance, MendingSettings settings, u32 *board) {
  const TileSets *sets = instance->sets;
  Mending storage = {.instance = instance, .sets = sets, .settings = settings}, *mending = &storage;
  mending->stock = sizeof(State) + sets->words * sizeof(u64);
  mending->supply = mending->stock + instance->kinds * sizeof(u16);
  mending->tiles = mending->supply + instance->colours * sizeof(u16);
  mending->borders = (mending->tiles + instance->cells * sizeof(u16) + 7) / 8 * 8;
  const size_t size = (mending->borders + instance->cells * sizeof(Border) + 7) / 8 * 8,
               half = settings.width * size;
  u8 *memory = malloc(2 * half + instance->tiles * sizeof(u16)), *states = memory;
  if (!memory) return 0;
  fill_root(mending, (State *)states, board);
  u64 placements = 1, hashes[WIDEST_MENDING];
  u32 count = 1;
  while (((State *)states)->left) {
    u8 *next = states == memory ? memory + half : memory;
    mending->offered = 0;
    for (u32 i = 0; i < count; i++)
      branch(mending, PART(State, states, i * size), i, PART(u16, memory, 2 * half));
    count = 0;
    for (const Child *child = mending->children;
         child < mending->children + mending->offered && count < settings.width; child++) {
      const State *parent = PART(State, states, child->parent * size);
      State *state =
          memcpy(next + count * size, parent, mending->borders + parent->borders * sizeof(Border));
      state->score = child->score;
      advance(mending, state, child->tile);
      u32 equal = 0;
      for (hashes[count] = state->hash; hashes[equal] != state->hash;) equal++;
      count += equal == count;
      placements++;
    }
    states = next;
  }
  const State *best = (State *)states;
  for (u32 i = 1; i < count; i++)
    if (shortfall(mending, PART(State, states, i * size)) < shortfall(mending, best))
      best = PART(State, states, i * size);
  for (u32 cell = 0; cell < instance->cells; cell++)
    board[cell] = TILES(best)[cell] == GAP ? instance->tiles : TILES(best)[cell];
  free(memory);
  return placements;
}
