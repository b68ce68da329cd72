/* Beam search for the board with the fewest mismatches. It fills the cells in order, but after each
 * step it keeps only the partial boards of highest score, and it may lay a tile that does not fit.
 *
 * The score is the logarithm of the number of ways in which the edges that are left could be paired
 * off. A board gains by using up a colour, since the rest are then likelier to match. It loses by
 * showing a colour that few pieces can answer, and it pays a penalty for each mismatch. So both the
 * colours to use early and the moments to mismatch follow from the puzzle in hand. */
#include "beam.h"

/* Returns the smoothed logarithm of a count, as a score. */
static inline int32_t log_of(const Beam *beam, int count) {
  return beam->logs[count < 0 ? 0 : count < LOGS ? count : LOGS - 1];
}

static inline u32 *bin_of(Beam *beam, int32_t score) { return beam->bins + (score - LOWEST) / BIN; }

/* Cuts the list of children down to the beam's width. It drops those under the floor, and as many
 * of those on it as are too many. */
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

/* Adds a child to the list unless its score is under the floor. The floor then rises as far as
 * still leaves a full beam. */
static inline void offer(Beam *beam, Child child) {
  if (child.score >= LOWEST + BIN * BINS) child.score = LOWEST + BIN * BINS - 1;
  if (child.score < beam->floor) return;
  if (beam->offered == CHILD_ROOM * beam->width) compact(beam);
  beam->children[beam->offered++] = child;
  ++*bin_of(beam, child.score);
  for (beam->above++; beam->above - *bin_of(beam, beam->floor) >= beam->width; beam->floor += BIN)
    beam->above -= *bin_of(beam, beam->floor);
}

/* Returns whether some tile of a domain fits as the neighbour on `side` of an edge of this
 * colour. */
static bool some_tile_fits(const Instance *instance, u32 domain, int side, u32 colour) {
  for (u32 i = instance->domain_start[domain]; i < instance->domain_start[domain + 1]; i++)
    if (colours_fit(instance, colour, instance->colour[4 * instance->domain_tiles[i] + (side ^ 2)]))
      return true;
  return false;
}

/* Returns the change in score from a tile's open sides and its sides on the outline. */
static inline int32_t prospects(const Beam *beam, const Balance *balances, const u32 *colours) {
  const Table *table = beam->plan->steps[beam->depth].table;
  const u32 *ahead = beam->stages[beam->depth].ahead;
  int32_t score = 0;
  for (int side = 0; side < 4; side++) {
    if (table->known >> side & 1) continue;
    const Balance *mine = balances + colours[side], *wanted = balances + beam->mate[colours[side]];
    if (!(table->open >> side & 1)) {
      score -= log_of(beam, mine->supply) / 2;
      continue;
    }
    score += log_of(beam, wanted->supply - wanted->demand) - log_of(beam, mine->supply);
    if (ahead[side] != NONE &&
        !some_tile_fits(beam->plan->instance, ahead[side], side, colours[side]))
      score -= beam->penalty;
  }
  return score;
}

/* Offers the children of one state that fit exactly the known sides in the bits of `fit`. Returns
 * how many there are, whether or not they were kept. */
static inline u32 branch(Beam *beam, u32 parent, const int fit) {
  const Instance *instance = beam->plan->instance;
  const Step *step = beam->plan->steps + beam->depth;
  const Stage *stage = beam->stages + beam->depth;
  const Table *table = stage->tables[fit];
  const Head *head = STATE(beam, beam->states, parent);
  const Balance *balances = BALANCES(beam, head);
  const u32 shown[2] = {SEAMS(beam, head)[stage->in[0]], SEAMS(beam, head)[stage->in[1]]};
  u32 bucket = 0, found = 0;
  for (int key = table->keys; key-- > 0;)
    bucket = prepend_key(table, shown[table->key_side[key] != stage->side[0]], bucket);
  for (u32 i = table->start[bucket]; i < table->start[bucket + 1]; i++) {
    const u32 tile = table->candidates[i].tile, *colours = instance->colour + 4 * tile;
    const Field field = beam->fields[table->candidates[i].kind];
    if (!(STOCK(head)[field.word] & field.mask)) continue;
    if ((head->budget - step_cost(instance, step, tile)) & OVERDRAWN) continue;
    Child child = {{parent, tile}, head->score, head->mismatches};
    int fitting = 0;
    for (int n = 0; n < stage->known; n++) {
      const int32_t mine = log_of(beam, balances[colours[stage->side[n]]].supply);
      if (colours_fit(instance, colours[stage->side[n]], shown[n])) {
        fitting |= 1 << n;
        child.score -= mine;
      } else {
        child.mismatches++;
        child.score -=
            beam->penalty + (mine + log_of(beam, balances[beam->mate[shown[n]]].supply)) / 2;
      }
    }
    if (fitting != fit || (step->forced != NONE && step->forced != tile)) continue;
    found++;
    /* A little noise breaks ties, and makes each seed a different search. */
    child.score += prospects(beam, balances, colours) + (int32_t)(next_random(&beam->seed) & NOISE);
    if (child.mismatches < beam->bound) offer(beam, child);
  }
  return found;
}

/* Lists the best children of all the states, up to the beam's width. Children that fit come first,
 * since they raise the floor above most of those that don't. */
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
    /* About the most that a child with a mismatch could score. */
    int32_t most = head->score - beam->penalty + UNIT;
    for (int n = 0; n < stage->known; n++)
      most -=
          log_of(beam, BALANCES(beam, head)[beam->mate[SEAMS(beam, head)[stage->in[n]]]].supply);
    if (most < beam->floor || head->mismatches + 1 >= beam->bound) continue;
    for (int fit = all - 1; fit > 0; fit--) found[i] += branch(beam, i, fit);
    if (all == 1 || (!found[i] && most - beam->penalty >= beam->floor)) branch(beam, i, 0);
  }
  compact(beam);
}

/* Writes a child's state to `head`. */
static void place(const Beam *beam, Child child, Head *head) {
  const Instance *instance = beam->plan->instance;
  const Step *step = beam->plan->steps + beam->depth;
  const Stage *stage = beam->stages + beam->depth;
  const u32 kind = instance->kind_of[child.link.tile],
            *colours = instance->colour + 4 * child.link.tile;
  memcpy(head, STATE(beam, beam->states, child.link.parent), beam->size);
  Balance *balances = BALANCES(beam, head);
  u32 *seams = SEAMS(beam, head);
  head->score = child.score;
  head->mismatches = child.mismatches;
  head->budget -= step_cost(instance, step, child.link.tile);
  STOCK(head)[beam->fields[kind].word] -= beam->fields[kind].one;
  head->hash += mixed(kind);
  for (int n = 0; n < stage->known; n++) {
    balances[beam->mate[seams[stage->in[n]]]].demand--;
    head->hash -= mixed((u64)(stage->in[n] + 1) << 32 | seams[stage->in[n]]);
  }
  for (int side = 0; side < 4; side++) {
    balances[colours[side]].supply -= balances[colours[side]].supply > 0;
    if (!(step->table->open >> side & 1)) continue;
    balances[beam->mate[colours[side]]].demand++;
    seams[stage->out[side]] = colours[side];
    head->hash += mixed((u64)(stage->out[side] + 1) << 32 | colours[side]);
  }
}

/* Replaces the beam's states with the chosen children, and goes on to the next step. Returns false
 * without memory.
 *
 * States with the same stock and the same open seams have the same future, so only the one with the
 * fewest mismatches stays. */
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

Outcome beam_advance(Search *search, Progress *progress, u64 until) {
  Beam *beam = (Beam *)search;
  const u32 cells = beam->plan->instance->cells;
  while (beam->count && beam->depth < cells) {
    if (progress->placements >= until) return PAUSED;
    choose_children(beam);
    if (!place_children(beam)) return NO_MEMORY;
    progress->placements += beam->count;
  }
  if (!beam->count) return EXHAUSTED;
  u32 best = 0;
  for (u32 i = 0; i < beam->count; i++)
    if (STATE(beam, beam->states, i)->mismatches < STATE(beam, beam->states, best)->mismatches)
      best = i;
  for (u32 depth = beam->depth; depth-- > 0; best = beam->stages[depth].links[best].parent)
    progress->board[beam->plan->steps[depth].cell] = beam->stages[depth].links[best].tile;
  beam->count = 0;
  return FOUND;
}
