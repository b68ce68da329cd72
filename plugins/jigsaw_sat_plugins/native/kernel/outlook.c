/* Forward checking. Along a line, each cell has one neighbour in the line and a wall that was placed before it. Where
 * few tiles fit two given sides, most starts of a line die a few cells on. So work back from its end
 * first, with the stock left aside, to the set of colours at each link from which the end can be
 * reached. A set is 64 bits. Rare colours may share the last bit, which only lets more through. */
#include "kernel.h"

typedef struct {
  u64 *sets;    /* [link * states + ticket] */
  u32 capacity; /* in states */
  u64 *ends;    /* by the last wall's colour: what the last link may show */
} Line;

struct Outlook {
  const Packing *packing;
  u8 bit_of[UINT8_MAX];
  u32 slices; /* the bytes of a set that are in use: 4 or 8 */
  /* For a link, wall and onward side, [(wall's colour * slices + slice) * 256 + byte]:
   * the colours at the link that lead to one of that byte's colours. */
  u64 *back[4][4][4];
  Line *lines;     /* by the depth of their heads */
  Sieve *sieves; /* by depth */
};

static void number_colours(Outlook *outlook, const Instance *instance) {
  u32 edges[UINT8_MAX] = {0};
  for (size_t i = 0; i < 4 * (size_t)instance->tiles; i++) edges[instance->colour[i]]++;
  /* A few colours more than 32 are not worth twice the work. */
  const u32 last = instance->colours <= 40 ? 31 : 63;
  for (u32 colour = 0; colour < instance->colours; colour++) {
    u32 rank = 0;
    for (u32 other = 0; other < instance->colours; other++)
      rank += edges[other] > edges[colour] || (edges[other] == edges[colour] && other < colour);
    outlook->bit_of[colour] = (u8)(rank < last ? rank : last);
  }
  outlook->slices = (last + 1) / 8;
}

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
  number_colours(outlook, instance);
  return outlook;
}

/* Notes in sets[stride * wall's colour] what the link must show for this tile to lie at the step. */
static void note_tile(const Outlook *outlook, const Step *step, u32 tile, u64 *sets, u32 stride) {
  const Instance *instance = outlook->packing->plan->instance;
  const u32 link = only_mate(instance, instance->colour[4 * tile + step->link]);
  const u32 wall = only_mate(instance, instance->colour[4 * tile + step->wall]);
  if (link != NONE && wall != NONE) sets[wall * stride] |= (u64)1 << outlook->bit_of[link];
}

static const u64 *back_table(Outlook *outlook, const Step *step) {
  const Instance *instance = outlook->packing->plan->instance;
  const int onward = step[1].link ^ 2;
  u64 **kept = &outlook->back[step->link][step->wall][onward];
  if (*kept) return *kept;
  const u32 stride = 256 * outlook->slices;
  u64 *back = *kept = calloc(instance->colours * stride, sizeof *back);
  if (!back) return NULL;
  for (u32 tile = 0; tile < instance->tiles; tile++) {
    const u32 bit = outlook->bit_of[instance->colour[4 * tile + onward]];
    note_tile(outlook, step, tile, back + 256 * (bit / 8) + (1 << bit % 8), stride);
  }
  for (u64 *row = back; row < back + instance->colours * stride; row += 256)
    for (u32 high = 2; high < 256; high *= 2)
      for (u32 low = 1; low < high; low++) row[high + low] = row[high] | row[low];
  return back;
}

static bool make_room(const Outlook *outlook, Line *line, const Step *head, u32 states) {
  if (!line->ends) {
    const Step *last = head + head->ahead;
    line->ends = calloc(outlook->packing->plan->instance->colours, sizeof *line->ends);
    for (u32 i = 0; line->ends && i < last->table->size; i++)
      note_tile(outlook, last, last->table->candidates[i].tile, line->ends, 1);
  }
  if (states > line->capacity) {
    free(line->sets);
    line->sets = malloc((size_t)states * head->ahead * sizeof *line->sets);
    line->capacity = line->sets ? states : 0;
  }
  return line->ends && line->sets;
}

static inline void step_back(const u32 slices, const u64 *back, const u8 *wall, size_t size,
                             const u64 *later, u64 *restrict sets, u32 count) {
  for (u32 i = 0; i < count; i++, wall += size) {
    const u64 *rows = back + *wall * 256 * slices;
    u64 set = 0;
    for (u32 slice = 0; slice < slices; slice++)
      set |= rows[256 * slice + (later[i] >> 8 * slice & 255)];
    sets[i] = set;
  }
}

bool outlook_prepare(Outlook *outlook, u32 depth, u8 *states, u32 count) {
  const Packing *packing = outlook->packing;
  const Step *head = packing->plan->steps + depth;
  if (!count || depth == packing->plan->instance->cells || !head->leads) return true;
  Line *line = outlook->lines + depth;
  if (!make_room(outlook, line, head, count)) return false;
  const size_t size = packing->size;
  for (u32 i = 0; i < count; i++) memcpy(states + i * size + packing->ticket, &i, sizeof i);
  for (u32 link = head->ahead; link-- > 0;) {
    const Step *step = head + link + 1;
    const u8 *wall = states + packing->slots[depth + link + 1].in[step->wall];
    u64 *sets = line->sets + (size_t)link * count;
    outlook->sieves[depth + link] = (Sieve){sets, outlook->bit_of};
    if (!step->ahead) {
      for (u32 i = 0; i < count; i++) sets[i] = line->ends[wall[i * size]];
      continue;
    }
    const u64 *back = back_table(outlook, step), *later = sets + count;
    if (!back) return false;
    if (outlook->slices == 8) step_back(8, back, wall, size, later, sets, count);
    else step_back(4, back, wall, size, later, sets, count);
  }
  return true;
}

Sieve outlook_sieve(const Outlook *outlook, u32 depth) { return outlook->sieves[depth]; }

void outlook_free(Outlook *outlook) {
  if (!outlook) return;
  for (u32 depth = 0; outlook->lines && depth < outlook->packing->plan->instance->cells; depth++) {
    free(outlook->lines[depth].sets);
    free(outlook->lines[depth].ends);
  }
  for (int sides = 0; sides < 64; sides++) free(outlook->back[sides / 16][sides / 4 % 4][sides % 4]);
  free(outlook->lines);
  free(outlook->sieves);
  free(outlook);
}
