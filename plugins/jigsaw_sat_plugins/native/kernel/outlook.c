/* Forward checking. Along a line, each cell has one neighbour in the line and a wall that was
 * placed before it. Where few tiles fit two given sides, most starts of a line die a few cells on.
 * So work back from its end first, with the stock left aside, to the set of colours at each link
 * from which the end can be reached. A set is 64 bits. Rare colours may share the last bit, which
 * only lets more through.
 *
 * Where a square grows by a row and a column in turn, most walls of the next line stand already. A
 * partial board that can't get along those is dropped before this line is begun. */
#include "batch.h"

typedef struct {
  u64 *sets;    /* [link * states + ticket] */
  u32 *tickets; /* of the states that can get along the next line */
  u32 capacity; /* in states */
  u64 *ends;    /* by the last wall's colour: what the last link may show */
  u64 *starts;  /* by the colour that the next line's head meets: what that head can show */
} Line;

struct Outlook {
  const Packing *packing;
  /* For a link, wall and onward side, [(wall's colour * slices + slice) * 256 + byte]:
   * the colours at the link that lead to one of that byte's colours. */
  u64 *back[4][4][4];
  Line *lines;   /* by the depth of their heads */
  Sieve *sieves; /* by depth */
};

Outlook *outlook_new(const Packing *packing) {
  const Instance *instance = packing->plan->instance;
  Outlook *outlook = calloc(1, sizeof *outlook);
  if (!outlook) return NULL;
  outlook->packing = packing;
  outlook->lines = calloc(instance->cells, sizeof *outlook->lines);
  outlook->sieves = calloc(instance->cells, sizeof *outlook->sieves);
  if (!outlook->lines || !outlook->sieves) {
    outlook_free(outlook);
    return NULL;
  }
  return outlook;
}

/* Notes in sets[stride * wall's colour] what the link must show for this tile to lie at the
 * step. */
static void note_tile(const Outlook *outlook, const Step *step, u32 tile, u64 *sets, u32 stride) {
  const Instance *instance = outlook->packing->plan->instance;
  const u32 link = only_mate(instance, instance->colour[4 * tile + step->link]);
  const u32 wall = only_mate(instance, instance->colour[4 * tile + step->wall]);
  if (link == NONE || wall == NONE) return;
  sets[wall * stride] |= (u64)1 << outlook->packing->bit_of[link];
}

static const u64 *back_table(Outlook *outlook, const Step *step) {
  const Instance *instance = outlook->packing->plan->instance;
  const int onward = step[1].link ^ 2;
  u64 **kept = &outlook->back[step->link][step->wall][onward];
  if (*kept) return *kept;
  const u32 stride = 256 * outlook->packing->slices;
  u64 *back = *kept = calloc(instance->colours * stride, sizeof *back);
  if (!back) return NULL;
  for (u32 tile = 0; tile < instance->tiles; tile++) {
    const u32 bit = outlook->packing->bit_of[instance->colour[4 * tile + onward]];
    note_tile(outlook, step, tile, back + 256 * (bit / 8) + (1 << bit % 8), stride);
  }
  for (u64 *row = back; row < back + instance->colours * stride; row += 256)
    for (u32 high = 2; high < 256; high *= 2)
      for (u32 low = 1; low < high; low++) row[high + low] = row[high] | row[low];
  return back;
}

/* How many links of the next line have their walls when this one begins. */
static u32 links_in_sight(const Plan *plan, u32 depth) {
  const u32 next = depth + plan->steps[depth].ahead + 1;
  if (next == plan->instance->cells || count_sides(plan->steps[next].table->known) != 1) return 0;
  const Step *head = plan->steps + next;
  if (!head->leads || head->earlier[head->table->key_side[0]] >= depth) return 0;
  u32 links = 0;
  while (links < head->ahead && head[links + 1].earlier[head[links + 1].wall] < depth) links++;
  return links;
}

/* Builds the line's two tables the first time, and gives it sets and tickets for so many states. */
static bool make_room(const Outlook *outlook, Line *line, u32 depth, u32 states) {
  const Instance *instance = outlook->packing->plan->instance;
  const Step *head = outlook->packing->plan->steps + depth, *last = head + head->ahead,
             *next = last + 1;
  if (!line->ends) {
    if (!(line->ends = calloc(2 * (size_t)instance->colours, sizeof *line->ends))) return false;
    line->starts = line->ends + instance->colours;
    for (u32 i = 0; i < last->table->size; i++)
      note_tile(outlook, last, last->table->candidates[i].tile, line->ends, 1);
    const u32 heads = links_in_sight(outlook->packing->plan, depth) ? next->table->size : 0;
    for (u32 i = 0; i < heads; i++) {
      const u32 *colours = instance->colour + 4 * next->table->candidates[i].tile;
      const u32 met = only_mate(instance, colours[next->table->key_side[0]]);
      line->starts[met] |= (u64)1 << outlook->packing->bit_of[colours[next[1].link ^ 2]];
    }
  }
  if (states > line->capacity) {
    free(line->sets);
    line->sets = malloc(states * (head->ahead * sizeof *line->sets + sizeof *line->tickets));
    line->capacity = line->sets ? states : 0;
    if (line->sets) line->tickets = (u32 *)(line->sets + (size_t)states * head->ahead);
  }
  return line->sets;
}

static inline u64 set_before(const u32 slices, const u64 *back, u8 wall, u64 later) {
  const u64 *rows = back + wall * 256 * slices;
  u64 set = 0;
  for (u32 slice = 0; slice < slices; slice++)
    set |= rows[256 * slice + (later >> 8 * slice & 255)];
  return set;
}

/* For the first `count` of the line's tickets: the sets before a step, from those after it. */
static bool step_back(Outlook *outlook, const Line *line, u32 count, u32 depth, const u8 *states,
                      const u64 *later, u64 *sets) {
  const Packing *packing = outlook->packing;
  const Step *step = packing->plan->steps + depth;
  const u8 *wall = states + packing->slots[depth].in[step->wall];
  const u64 *back = back_table(outlook, step);
  const size_t size = packing->size;
  const u32 *at = line->tickets, *end = at + (back ? count : 0);
  if (packing->slices == 8) /* a number known at compile time unrolls the loop */
    for (; at < end; at++) sets[*at] = set_before(8, back, wall[*at * size], later[*at]);
  else
    for (; at < end; at++) sets[*at] = set_before(4, back, wall[*at * size], later[*at]);
  return back;
}

/* Leaves in the line's tickets those states that can get along the next line. Returns how many,
 * or NONE without memory. The first link's set is empty for all others. */
static u32 look_along_next(Outlook *outlook, Line *line, u32 depth, const u8 *states, u32 count) {
  const Packing *packing = outlook->packing;
  const Step *steps = packing->plan->steps;
  const u32 next = depth + steps[depth].ahead + 1;
  u32 links = links_in_sight(packing->plan, depth), kept = 0;
  if (links && links == steps[next].ahead) links--; /* the last step has no side that leads on */
  if (!links) return count;
  /* Any colour will do past the walls in sight. Work back from there to the next line's head. */
  memset(line->sets, 0xFF, count * sizeof *line->sets);
  for (; links; links--)
    if (!step_back(outlook, line, count, next + links, states, line->sets, line->sets)) return NONE;
  const u8 *met = states + packing->slots[next].in[steps[next].table->key_side[0]];
  for (u32 i = 0; i < count; i++) {
    line->tickets[kept] = i;
    kept += (line->sets[i] & line->starts[met[(size_t)i * packing->size]]) != 0;
    line->sets[i] = 0;
  }
  return kept;
}

static Sieve sieve_at(const Step *step, const u64 *sets) {
  return (Sieve){sets, rank_among(step->table->open, step[1].link ^ 2)};
}

bool outlook_prepare(Outlook *outlook, u32 depth, u8 *states, u32 count) {
  const Packing *packing = outlook->packing;
  const Step *head = packing->plan->steps + depth;
  if (!count || depth == packing->plan->instance->cells || !head->leads) return true;
  Line *line = outlook->lines + depth;
  if (!make_room(outlook, line, depth, count)) return false;
  const size_t size = packing->size;
  for (u32 i = 0; i < count; i++) {
    memcpy(states + i * size + packing->ticket, &i, sizeof i);
    line->tickets[i] = i;
  }
  const u32 kept = look_along_next(outlook, line, depth, states, count), last = depth + head->ahead;
  if (kept == NONE) return false;
  const u8 *wall = states + packing->slots[last].in[head[head->ahead].wall];
  u64 *sets = line->sets + (size_t)(head->ahead - 1) * count;
  for (const u32 *at = line->tickets; at < line->tickets + kept; at++)
    sets[*at] = line->ends[wall[*at * size]];
  for (u32 step = last - 1; step > depth; step--, sets -= count) {
    outlook->sieves[step] = sieve_at(packing->plan->steps + step, sets);
    if (!step_back(outlook, line, kept, step, states, sets, sets - count)) return false;
  }
  outlook->sieves[depth] = sieve_at(head, sets);
  return true;
}

Sieve outlook_sieve(const Outlook *outlook, u32 depth) { return outlook->sieves[depth]; }

void outlook_free(Outlook *outlook) {
  if (!outlook) return;
  for (u32 depth = 0; outlook->lines && depth < outlook->packing->plan->instance->cells; depth++) {
    free(outlook->lines[depth].sets);
    free(outlook->lines[depth].ends);
  }
  for (int sides = 0; sides < 64; sides++)
    free(outlook->back[sides / 16][sides / 4 % 4][sides % 4]);
  free(outlook->lines);
  free(outlook->sieves);
  free(outlook);
}
