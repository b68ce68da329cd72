/* Makes and frees a search with line look-ahead: a bit for each edge, and the lines of the
 * order. */
#include "line_lookahead.h"

/* Gives each edge that fits something a bit in its colour's word. A kind's tiles share their bits,
 * as far as they show the colour on different sides. Returns false if a colour has too many edges,
 * or a kind too many colours. */
static bool number_edges(const Instance *instance, Kind *kinds, u8 *bit_of) {
  u8 edges[UINT8_MAX] = {0};
  u64 taken[UINT8_MAX][4] = {{0}};
  for (size_t at = 0; at < 4 * (size_t)instance->tiles; at++) {
    const u32 colour = instance->colour[at];
    bit_of[at] = NO_EDGE;
    if (only_mate(instance, colour) == NONE) continue;
    Kind *kind = kinds + instance->kind_of[at / 4];
    int slot = 0;
    while (slot < 4 && kind->bits[slot] && kind->colour[slot] != colour) slot++;
    if (slot == 4) return false;
    const u64 shared = kind->bits[slot] & ~taken[colour][at % 4];
    bit_of[at] = shared ? (u8)lowest_bit(shared) : edges[colour]++;
    if (bit_of[at] == NO_EDGE) return false;
    kind->colour[slot] = (u8)colour;
    kind->bits[slot] |= (u64)1 << bit_of[at];
    taken[colour][at % 4] |= (u64)1 << bit_of[at];
  }
  return true;
}

bool line_lookahead_suit(const Packing *packing) {
  const Plan *plan = packing->plan;
  const Instance *instance = plan->instance;
  if (!instance->one_mate || instance->tiles > UINT16_MAX) return false;
  for (u32 depth = 1; depth < instance->cells; depth++)
    if (!plan->steps[depth].table->known) return false; /* it would have no wall */
  Kind *kinds = calloc(instance->kinds, sizeof *kinds);
  u8 *bit_of = malloc(4 * (size_t)instance->tiles + 1);
  const bool fits = kinds && bit_of && number_edges(instance, kinds, bit_of);
  FREE_ALL(kinds, bit_of);
  return fits;
}

static Entry entry_of(const Instance *instance, u32 tile) {
  Entry entry = {{0}, (u16)tile, (u16)instance->kind_of[tile]};
  for (int side = 0; side < 4; side++) {
    const u32 mate = only_mate(instance, instance->colour[4 * tile + side]);
    entry.wants[side] = (u8)(mate == NONE ? instance->colours : mate);
  }
  return entry;
}

/* Returns the sets of tiles by their colours on the sides `wall` and `side`. */
static u64 *showing_table(const LineSearch *self, u32 wall, u32 side) {
  return self->showing + (4 * wall + side) * self->colours * self->colours;
}

/* Fills in the search's entries, its sets of tiles, its stock and the first step's tiles. */
static void file_tiles(LineSearch *self, const u8 *bit_of) {
  const Instance *instance = self->plan->instance;
  /* An entry for no edge wants the colour that nothing has. */
  memset(self->entries, (int)instance->colours, 4 * self->colours * EDGES * sizeof(Entry));
  for (u32 at = 0; at < 4 * instance->tiles; at++) {
    const u32 tile = at / 4, wall = at % 4, colour = instance->colour[at];
    if (bit_of[at] == NO_EDGE) continue;
    const u64 bit = (u64)1 << bit_of[at];
    self->entries[(wall * self->colours + colour) * EDGES + bit_of[at]] = entry_of(instance, tile);
    const size_t row = self->colours * colour;
    for (u32 side = 0; side < 4; side++)
      showing_table(self, wall, side)[row + instance->colour[4 * tile + side]] |= bit;
    if (instance->stock[instance->kind_of[tile]]) self->stock[colour] |= bit;
  }
  for (u32 kind = 0; kind < instance->kinds; kind++)
    self->kinds[kind].copies = instance->stock[kind];
  const Step *first = self->plan->steps;
  for (u32 i = first->table->size; i-- > 0;) {
    const u32 tile = first->table->candidates[i].tile;
    if (first->forced == NONE || first->forced == tile)
      *self->opening++ = entry_of(instance, tile);
  }
}

/* Returns whether the step at `depth` continues the line that begins at `head`: it touches the line
 * only at its end, and has a wall. */
static bool extends_line(const Plan *plan, u32 head, u32 depth) {
  const Step *step = plan->steps + depth;
  const u8 walls = sides_before(step, head);
  return walls && walls == sides_before(step, depth - 1) && walls != step->table->known;
}

/* Returns the sets of tiles that a level's step allows, by the wall's colour. Steps that are alike
 * share them. */
static const u64 *allowed_tiles(LineSearch *self, const LineLevel *level, u32 wall,
                                const u8 *bit_of) {
  const Step *step = level->step;
  for (const LineLevel *other = level; step->forced == NONE && other-- > self->levels + 1;)
    if (other->step->table == step->table && other->step->forced == NONE &&
        other->wall_entries == level->wall_entries)
      return other->domain;
  u64 *domain = self->domains + (size_t)(level - self->levels) * self->colours;
  for (u32 i = 0; i < step->table->size; i++) {
    const u32 tile = step->table->candidates[i].tile, at = 4 * tile + wall;
    if (step->forced == NONE || step->forced == tile)
      domain[self->plan->instance->colour[at]] |= (u64)1 << bit_of[at];
  }
  return domain;
}

/* Sets up the levels of the line whose steps run from `head` up to `end`. `level_of` maps the
 * earlier steps to their levels, and gains these. */
static void fill_line(LineSearch *self, u32 head_before, u32 head, u32 end, LineLevel **level_of,
                      const u8 *bit_of) {
  LineLevel *line = self->levels + head;
  line->head = line->unseen = self->levels + end - 1;
  line->chance = 1;
  for (LineLevel *level = line; level <= line->head; level++) {
    const u32 depth = head + (u32)(line->head - level);
    const Step *step = level->step = self->plan->steps + depth;
    const u8 walls = sides_before(step, head);
    level_of[depth] = level;
    level->is_head = depth == head;
    if (!walls) return; /* it is the first step of all */
    if (!level->is_head) {
      level->link = (u8)lowest_bit(step->table->known ^ walls);
      level[1].onward = level->link ^ 2;
    }
    const u32 wall = lowest_bit(walls);
    for (u32 side = 0; side < 4; side++) {
      level->showing[side] = showing_table(self, wall, side);
      if (walls >> side & 1)
        level->wanted[side] = level_of[step->earlier[side]]->chosen.wants + (side ^ 2);
    }
    level->wall = level->wanted[wall];
    level->others = walls & (walls - 1);
    level->wall_entries = self->entries + wall * self->colours * EDGES;
    level->domain = allowed_tiles(self, level, wall, bit_of);
  }
  while (line->unseen >= line &&
         sides_before(line->unseen->step, head) == sides_before(line->unseen->step, head_before))
    line->unseen--;
}

static void line_lookahead_free(Search *search) {
  LineSearch *self = (LineSearch *)search;
  FREE_ALL(self->kinds, self->entries, self->showing, self->domains, self->levels, self->choices,
           self->openings, self);
}

Search *line_lookahead_new(Packing *packing) {
  const Plan *plan = packing->plan;
  const Instance *instance = plan->instance;
  const size_t cells = instance->cells, colours = instance->colours + 1;
  LineSearch *self = calloc(1, sizeof *self);
  if (!self) return NULL;
  *self = (LineSearch){{line_lookahead_advance, line_lookahead_free}, plan, colours,
                       .budget = instance->budget};
  LineLevel **level_of = malloc(cells * sizeof *level_of);
  u8 *bit_of = malloc(4 * (size_t)instance->tiles + 1);
  const bool ok =
      level_of && bit_of && (self->kinds = calloc(instance->kinds, sizeof(Kind))) &&
      (self->entries = malloc(4 * colours * EDGES * sizeof(Entry))) &&
      (self->showing = calloc(16 * colours * colours, sizeof(u64))) &&
      (self->domains = calloc(cells * colours, sizeof(u64))) &&
      (self->laid = self->levels = calloc(cells + 1, sizeof(LineLevel))) &&
      (self->top = self->choices = malloc((cells + 1) * sizeof(Choice))) &&
      (self->opening = self->openings = malloc((plan->steps->table->size + 1) * sizeof(Entry))) &&
      number_edges(instance, self->kinds, bit_of);
  if (ok) {
    file_tiles(self, bit_of);
    for (u32 before = 0, head = 0, end; head < cells; before = head, head = end) {
      for (end = head + 1; end < cells && extends_line(plan, head, end);) end++;
      fill_line(self, before, head, end, level_of, bit_of);
    }
    self->levels[cells].head = self->levels[cells].unseen = self->levels; /* an empty line */
  }
  FREE_ALL(level_of, bit_of);
  if (!ok) line_lookahead_free(&self->search);
  return ok ? &self->search : NULL;
}
