/* Makes and frees a beam search: the layout of its partial boards, and the empty board. */
#include "beam.h"

#include <math.h>

/* Gives each kind its bits and each open seam its slot in a state, and finds each step's tables.
 * Returns false without memory. */
static bool lay_out(Beam *beam) {
  const Instance *instance = beam->plan->instance;
  u32 word = 0, bit = 0, slots = 0, spare = 0;
  for (u32 kind = 0; kind < instance->kinds; kind++) {
    u32 width = 1;
    while (width < 31 && instance->stock[kind] >> width) width++;
    if (bit + width > 32) word++, bit = 0;
    beam->fields[kind] = (Field){word, ((1u << width) - 1) << bit, 1u << bit};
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
    for (int side = 0; side < 4; side++) {
      stage->ahead[side] = NONE;
      if (!(open >> side & 1)) continue;
      stage->out[side] = spare ? unused[--spare] : slots++;
      const u32 domain = instance->domain_of[cell_beside(instance, step->cell, side)];
      if (instance->domain_start[domain + 1] - instance->domain_start[domain] <= FEW_TILES)
        stage->ahead[side] = domain;
    }
    for (int fit = 0; ok && fit < 1 << stage->known; fit++) {
      const u8 sides = (u8)((fit & 1) << stage->side[0] | (fit >> 1) << stage->side[1]);
      stage->tables[fit] =
          plan_table(beam->plan, step->cell, sides, open | (known ^ sides), &(u64){0});
      ok = stage->tables[fit] != NULL;
    }
  }
  free(unused);
  beam->balances = sizeof(Head) + (word + 1) * sizeof(u32);
  beam->seams = beam->balances + instance->colours * sizeof(Balance);
  beam->size = (beam->seams + (slots + 1) * sizeof(u32) + 7) / 8 * 8;
  return ok;
}

/* Makes the empty board the beam's only state. */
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
      u16 *supply = &BALANCES(beam, beam->states)[instance->colour[4 * tile + side]].supply;
      *supply = (u16)((u64)*supply + copies < UINT16_MAX ? *supply + copies : UINT16_MAX);
    }
  }
  beam->count = 1;
}

static void beam_free(Search *search) {
  Beam *beam = (Beam *)search;
  for (u32 depth = 0; depth < beam->depth; depth++) free(beam->stages[depth].links);
  FREE_ALL(beam->stages, beam->fields, beam->mate, beam->states, beam->next, beam->children,
           beam->seen, beam);
}

Search *beam_new(Plan *plan, BeamSettings settings) {
  const Instance *instance = plan->instance;
  Beam *beam = calloc(1, sizeof *beam);
  if (!beam) return NULL;
  *beam = (Beam){{beam_advance, beam_free}, plan, .width = settings.width, .bound = settings.bound,
                 .seed = settings.seed, .penalty = (int32_t)(UNIT * settings.penalty)};
  beam->stages = calloc(instance->cells, sizeof *beam->stages);
  beam->fields = malloc(instance->kinds * sizeof *beam->fields);
  beam->mate = malloc(instance->colours * sizeof *beam->mate);
  bool ok = beam->stages && beam->fields && beam->mate && lay_out(beam);
  if (ok) {
    beam->states = malloc(beam->width * beam->size);
    beam->next = malloc(beam->width * beam->size);
    beam->children = malloc(CHILD_ROOM * (size_t)beam->width * sizeof *beam->children);
    beam->seen = malloc(4 * (size_t)beam->width * sizeof *beam->seen);
  }
  if (!ok || !beam->states || !beam->next || !beam->children || !beam->seen) {
    beam_free(&beam->search);
    return NULL;
  }
  for (u32 colour = 0; colour < instance->colours; colour++)
    beam->mate[colour] = only_mate(instance, colour) == NONE ? colour : only_mate(instance, colour);
  for (int count = 0; count < LOGS; count++)
    beam->logs[count] = (int32_t)(UNIT * log(count + SMOOTHING));
  fill_root(beam);
  return &beam->search;
}
