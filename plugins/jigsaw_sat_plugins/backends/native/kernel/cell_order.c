/* Finds an order of the cells that suits one instance, whatever its pins and its rare colours. An
 * order is built greedily, and then improved by simulated annealing.
 *
 * A model forecasts the search tree. A step multiplies the partial boards by its growth: its cell's
 * candidates, times the share of them that is still in stock, times the chance that each earlier
 * neighbour fits. But the puzzle has a solution, so where those neighbours are the solution's own,
 * one more tile fits for sure. */
#include <math.h>

#include "kernel.h"

#define LARGEST_TREE 1e250 /* partial boards: a larger tree counts as this, so sums stay finite */
#define NONE_IN_STOCK 1e-9 /* stands for a share of 0, by which the model could not divide */
#define LEAST_PAIRS 0.5    /* likewise, for a count of the pairs of tiles across a seam */

/* These were chosen by trial. */
#define WIDE_SHARE 1e-3    /* of the tree so far: a step with fewer partial boards hardly matters */
#define SETTLED_SHARE 0.99 /* of the partial boards: if so many have a cell right, it is settled */
#define SINGLE_SHARE 0.4   /* of the annealing's moves take one cell alone */
#define MOST_PULL 0.25     /* on the logarithm of a greedy step's cost, per cell of distance */
#define MOST_NOISE 0.4     /* on that same logarithm */

/* What the model knows of a cell. */
typedef struct {
  double candidates, chance[4]; /* by side: that the seam fits */
  u32 beside[4];                /* the number of cells, where there is no neighbour */
  u32 pool;                   /* cells that compete for the same kinds have the same */
} Place;

typedef struct Model {
  Place *places;
  double *in_stock; /* [pool + its cells filled]: the share of candidates in stock */
} Model;

/* Returns the root of a kind's set in a union-find forest, with path halving. */
static u32 root_of(u32 *parent, u32 kind) {
  while (parent[kind] != kind) kind = parent[kind] = parent[parent[kind]];
  return kind;
}

/* Returns the tiles that may go in a cell, and writes their number to `count`. */
static const u32 *candidates(const Instance *instance, u32 cell, u32 *count) {
  const u32 *range = instance->domain_start + instance->domain_of[cell];
  *count = range[1] - range[0];
  return instance->domain_tiles + range[0];
}

/* Returns the chance that random candidates of a cell and of its neighbour on `side` fit each
 * other. `shown` is scratch space for a count of each colour, and is left all zero. */
static double seam_chance(const Instance *instance, u32 cell, int side, u32 *shown) {
  u32 own, others;
  const u32 *tiles = candidates(instance, cell, &own);
  const u32 *beside = candidates(instance, cell_beside(instance, cell, side), &others);
  double fitting = 0;
  for (u32 i = 0; i < others; i++) shown[instance->colour[4 * beside[i] + (side ^ 2)]]++;
  for (u32 i = 0; i < own; i++) {
    const u32 *range = instance->mate_start + instance->colour[4 * tiles[i] + side];
    for (u32 at = range[0]; at < range[1]; at++) fitting += shown[instance->mates[at]];
  }
  for (u32 i = 0; i < others; i++) shown[instance->colour[4 * beside[i] + (side ^ 2)]] = 0;
  /* No piece lies beside itself. Both lists have the tiles of a kind together, and ascend. */
  double pairs = (double)own * others;
  for (u32 i = 0, first = 0; i < own; i++) {
    const u32 kind = instance->kind_of[tiles[i]];
    while (first < others && instance->kind_of[beside[first]] < kind) first++;
    for (u32 at = first; at < others && instance->kind_of[beside[at]] == kind; at++) {
      const u32 facing = instance->colour[4 * beside[at] + (side ^ 2)];
      const double share = 1 / fmax(instance->stock[kind], 1);
      fitting -= share * colours_fit(instance, instance->colour[4 * tiles[i] + side], facing);
      pairs -= share;
    }
  }
  return fmax(fitting, LEAST_PAIRS) / fmax(pairs, LEAST_PAIRS);
}

/* Groups the cells that compete for the same kinds into pools, and fills in `in_stock`. A pool is
 * identified by the index in `in_stock` at which its shares begin. */
static void find_pools(Model *model, const Instance *instance, u32 *parent) {
  for (u32 kind = 0; kind < instance->kinds; kind++) parent[kind] = kind;
  for (u32 domain = 0; domain < instance->domains; domain++)
    for (u32 at = instance->domain_start[domain] + 1; at < instance->domain_start[domain + 1]; at++)
      parent[root_of(parent, instance->kind_of[instance->domain_tiles[at]])] =
          root_of(parent, instance->kind_of[instance->domain_tiles[at - 1]]);
  u32 count, end = 0;
  for (u32 cell = 0; cell < instance->cells; cell++) model->places[cell].pool = NONE;
  for (u32 first = 0; first < instance->cells; first++) {
    if (model->places[first].pool != NONE) continue;
    const u32 *tiles = candidates(instance, first, &count), start = end;
    const u32 root = count ? root_of(parent, instance->kind_of[*tiles]) : NONE;
    for (u32 cell = first; cell < instance->cells; cell++) {
      tiles = candidates(instance, cell, &count);
      if ((count ? root_of(parent, instance->kind_of[*tiles]) : NONE) == root)
        model->places[cell].pool = start, end++;
    }
    double kinds = 0, pieces = 0;
    for (u32 kind = 0; kind < instance->kinds; kind++)
      if (root_of(parent, kind) == root) kinds++, pieces += instance->stock[kind];
    for (u32 filled = 0; filled < end - start; filled++)
      model->in_stock[start + filled] =
          filled < pieces ? 1 - pow(filled / pieces, pieces / kinds) : NONE_IN_STOCK;
  }
}

void model_free(Model *model) {
  if (!model) return;
  FREE_ALL(model->places, model->in_stock, model);
}

Model *model_new(const Instance *instance) {
  const size_t cells = instance->cells;
  Model *model = calloc(1, sizeof *model);
  u32 *scratch = calloc((size_t)instance->colours + instance->kinds, sizeof *scratch);
  if (!model || !scratch || !(model->places = calloc(cells, sizeof(Place))) ||
      !(model->in_stock = calloc(cells + 1, sizeof(double)))) {
    free(scratch);
    model_free(model);
    return NULL;
  }
  for (u32 cell = 0, count; cell < cells; cell++) {
    Place *place = model->places + cell;
    candidates(instance, cell, &count);
    place->candidates = fmax(count, 1);
    for (int side = 0; side < 4; side++) {
      const u32 other = cell_beside(instance, cell, side);
      place->beside[side] = other == NONE ? (u32)cells : other;
      if (other < cell) place->chance[side] = model->places[other].chance[side ^ 2];
      else if (other != NONE) place->chance[side] = seam_chance(instance, cell, side, scratch);
    }
  }
  find_pools(model, instance, scratch);
  free(scratch);
  return model;
}

/* The model's partial boards, after some steps of an order. */
typedef struct {
  const Model *model;
  double boards;
  double *right; /* by cell: the share of the boards with the solution's tile, or -1 if empty */
  u32 *filled;   /* by pool */
  u32 *doubtful, doubts; /* the open cells in which few boards are right */
} Forecast;

/* The expected children of a partial board at one cell, in two terms. */
typedef struct {
  double by_chance; /* the tiles that fit, but for the solution's own */
  double rightly;   /* the share of the boards in which that one surely fits */
} Growth;

/* Sets a forecast back to the empty board. */
static void reset(Forecast *it, u32 cells) {
  it->boards = 1, it->doubts = 0;
  memset(it->filled, 0, cells * sizeof *it->filled);
  for (u32 cell = 0; cell <= cells; cell++) it->right[cell] = cell < cells ? -1 : -2;
}

/* Returns the factor by which filling this cell next would multiply the partial boards. */
static inline Growth growth_of(const Forecast *it, u32 cell) {
  const Place *place = it->model->places + cell;
  double chance = it->model->in_stock[place->pool + it->filled[place->pool]];
  double right = 1, others_right = 1, weakest = 1;
  for (int side = 0; side < 4; side++) {
    const double its = it->right[place->beside[side]];
    if (its < 0) continue;
    chance *= place->chance[side];
    if (its < right) others_right = right, right = its, weakest = place->chance[side];
    else if (its < others_right) others_right = its;
  }
  /* Where one neighbour alone is wrong, the solution's tile must fit that one seam by chance. */
  const double one_wrong = (others_right - right) * weakest;
  return (Growth){chance * (place->candidates - right) + one_wrong, right};
}

/* Advances a forecast by one step, which fills this cell. */
static inline void fill(Forecast *it, u32 cell) {
  const Place *place = it->model->places + cell;
  const Growth growth = growth_of(it, cell);
  const double each = 1 / (growth.by_chance + growth.rightly);
  for (int side = 0; side < 4; side++) {
    double *its = it->right + place->beside[side];
    *its = *its < 0 ? *its : (growth.rightly + *its * growth.by_chance) * each;
  }
  it->right[cell] = growth.rightly * each;
  it->filled[place->pool]++;
  it->boards *= growth.by_chance + growth.rightly;
  it->boards = it->boards < LARGEST_TREE ? it->boards : LARGEST_TREE;
  it->doubtful[it->doubts++] = cell;
  if (each <= 1) return;
  /* The solution's own board is always there, so its share grows as the others die. */
  const double least = 1 / it->boards;
  u32 kept = 0;
  for (u32 i = 0; i < it->doubts; i++) {
    const u32 other = it->doubtful[kept] = it->doubtful[i];
    const u32 *beside = it->model->places[other].beside;
    double *its = it->right + other;
    *its = *its < least ? least : *its;
    bool is_open = false;
    for (int side = 0; side < 4; side++) is_open |= it->right[beside[side]] == -1;
    kept += is_open && *its < SETTLED_SHARE;
  }
  it->doubts = kept;
}

/* Completes an order greedily: each step after the first `given` takes the cell of least growth.
 * Forced cells come first. There is noise, and a pull towards one random cell, so that the order
 * stays in one region of the board. `bias` is scratch space for each cell. */
static void complete(Forecast *it, const Instance *instance, u32 *order, u32 given, u64 *seed,
                     double *bias) {
  const u32 cells = instance->cells, columns = instance->columns;
  const u32 centre = (u32)(next_random(seed) % cells);
  const double pull = MOST_PULL * random_share(seed), noise = MOST_NOISE * random_share(seed);
  for (u32 cell = 0; given < cells && cell < cells; cell++) {
    const double away = hypot((double)(cell / columns) - centre / columns,
                              (double)(cell % columns) - centre % columns);
    const bool is_forced = it->model->places[cell].candidates <= 1;
    bias[cell] = is_forced ? 0 : exp(pull * away + noise * random_share(seed));
  }
  reset(it, cells);
  for (u32 step = 0; step < cells; fill(it, order[step++])) {
    double least = INFINITY;
    for (u32 cell = 0; step >= given && cell < cells; cell++) {
      if (it->right[cell] >= 0) continue;
      const double cost = growth_of(it, cell).by_chance * bias[cell];
      if (cost < least) least = cost, order[step] = cell;
    }
  }
}

/* Returns the forecast size of an order's search tree, but stops adding once it is above `bound`.
 * Writes to `last_wide` the last step whose size matters. */
static double tree_size(Forecast *it, const u32 *order, u32 cells, double bound, u32 *last_wide) {
  double tree = 0;
  reset(it, cells);
  for (u32 step = 0; step < cells && tree <= bound; step++) {
    fill(it, order[step]);
    tree += it->boards;
    if (it->boards > WIDE_SHARE * tree) *last_wide = step;
  }
  return tree;
}

/* Returns a log-uniform random length from 1 to `most`. */
static u32 any_length(u32 most, u64 *seed) { return (u32)pow(most + 1, random_share(seed)); }

/* Improves an order in place by simulated annealing, with linear cooling. A move exchanges two
 * adjacent stretches of the order. Returns the number of first steps whose sizes matter. `trial` is
 * scratch space for an order. */
static u32 anneal(Forecast *it, u32 *order, u32 cells, OrderSettings settings, u32 *trial) {
  u32 first = settings.fixed, last_wide = 0, trial_wide = 0;
  while (first < cells && it->model->places[order[first]].candidates <= 1) first++;
  double tree = tree_size(it, order, cells, INFINITY, &last_wide);
  for (u32 move = 0; move < settings.moves && first <= last_wide && first + 1 < cells; move++) {
    const u32 end = last_wide + 2 < cells ? last_wide + 2 : cells - 1;
    const u32 middle = first + 1 + (u32)(next_random(&settings.seed) % (end - first));
    u32 before = any_length(middle - first, &settings.seed);
    u32 after = any_length(cells - middle, &settings.seed);
    if (random_share(&settings.seed) < SINGLE_SHARE) *(move % 2 ? &before : &after) = 1;
    memcpy(trial, order, cells * sizeof *order);
    memcpy(trial + middle - before, order + middle, after * sizeof *order);
    memcpy(trial + middle - before + after, order + middle - before, before * sizeof *order);
    const double temperature = settings.temperature * (1 - (double)move / settings.moves);
    const double bound = tree * pow(1 - random_share(&settings.seed), -temperature);
    const double size = tree_size(it, trial, cells, bound, &trial_wide);
    if (size <= bound) {
      memcpy(order, trial, cells * sizeof *order);
      tree = size, last_wide = trial_wide;
    }
  }
  return last_wide < first ? first : last_wide + 1;
}

bool plan_order(const Instance *instance, OrderSettings settings, u32 *order, double *sizes) {
  const u32 cells = instance->cells;
  u32 *words = malloc(3 * (size_t)cells * sizeof *words);
  Forecast it = {.model = instance->model, .right = malloc((cells + 1) * sizeof(double))};
  const bool ok = words && it.right;
  if (ok) {
    it.filled = words, it.doubtful = words + 2 * cells;
    complete(&it, instance, order, settings.given, &settings.seed, sizes);
    if (settings.moves) { /* annealing leaves the narrow end in disorder */
      const u32 wide = anneal(&it, order, cells, settings, words + cells);
      complete(&it, instance, order, wide, &settings.seed, sizes);
    }
    reset(&it, cells);
    for (u32 step = 0; step < cells; step++) fill(&it, order[step]), sizes[step] = it.boards;
  }
  FREE_ALL(words, it.right);
  return ok;
}
