/* Counts boards with the kernel alone, since qemu has no Python. neon.py writes the input.
 *
 * usage: neon ENGINE [PLACEMENTS] < ARRAYS    prints its method, boards and placements */
#include <stdio.h>

#include "kernel.h"

/* Reads one array from stdin, which comes as its length and then its words. */
static u32 *read_words(u32 *length) {
  if (!fread(length, sizeof *length, 1, stdin)) exit(2);
  u32 *words = calloc(*length + 1, sizeof *words);
  if (fread(words, sizeof *words, *length, stdin) != *length) exit(2);
  return words;
}

int main(int count, char **arguments) {
  Instance it = {.engine = ENGINES, .frame = NONE, .one_mate = true};
  while (count > 1 && it.engine->name && strcmp(it.engine->name, arguments[1])) it.engine++;
  if (!it.engine->name) return 2;
  u32 length;
  it.columns = *read_words(&length);
  it.colour = read_words(&length);
  it.kind_of = read_words(&it.tiles);
  it.stock = read_words(&it.kinds);
  it.mate_start = read_words(&it.colours), it.colours--;
  it.mates = read_words(&length);
  it.domain_start = read_words(&it.domains), it.domains--;
  it.domain_tiles = read_words(&length);
  it.domain_of = read_words(&it.cells);
  Plan plan = {0};
  if (!plan_build(&plan, &it, read_words(&length), 0)) return 2;
  Packing *packing = packing_new(&plan);
  const Method *method = method_for(packing, NULL);
  Search *search = method->start(packing);
  Progress progress = {.counting = true};
  const u64 until = count > 2 ? strtoull(arguments[2], NULL, 10) : UINT64_MAX;
  if (search->advance(search, &progress, until) == NO_MEMORY) return 2;
  printf("%s %lu %lu\n", method->name, progress.boards[0], progress.placements);
}
