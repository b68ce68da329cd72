/* The tables that lns.c works from. A set of tiles is a row of bits. */
#include <math.h>

#include "lns.h"

static void add_tile(const TileSets *sets, u64 *rows, size_t row, u32 tile) {
  rows[row * sets->words + tile / 64] |= (u64)1 << tile % 64;
}

TileSets *tile_sets_new(const Instance *instance) {
  TileSets *sets = calloc(1, sizeof *sets);
  if (!sets) return NULL;
  const size_t row = (sets->words = instance->tiles / 64 + 1) * sizeof(u64);
  sets->of_domain = calloc(instance->domains, row);
  sets->of_kind = calloc(instance->kinds, row);
  sets->fitting = calloc(4 * (size_t)instance->colours, row);
  sets->beside = malloc(4 * instance->cells * sizeof *sets->beside);
  sets->symmetry = calloc(instance->kinds, sizeof *sets->symmetry);
  if (!sets->of_domain || !sets->of_kind || !sets->fitting || !sets->beside || !sets->symmetry) {
    tile_sets_free(sets);
    return NULL;
  }
  for (u32 domain = 0; domain < instance->domains; domain++)
    for (u32 i = instance->domain_start[domain]; i < instance->domain_start[domain + 1]; i++)
      add_tile(sets, sets->of_domain, domain, instance->domain_tiles[i]);
  for (u32 tile = 0; tile < instance->tiles; tile++) {
    add_tile(sets, sets->of_kind, instance->kind_of[tile], tile);
    sets->symmetry[instance->kind_of[tile]]++;
    for (int side = 0; side < 4; side++) {
      const u32 *range = instance->mate_start + instance->colour[4 * tile + side];
      for (u32 i = range[0]; i < range[1]; i++)
        add_tile(sets, sets->fitting, 4 * (size_t)instance->mates[i] + side, tile);
    }
  }
  for (u32 kind = 0; kind < instance->kinds; kind++)
    sets->symmetry[kind] = logf(4 / sets->symmetry[kind]);
  for (u32 i = 0; i < 4 * instance->cells; i++)
    sets->beside[i] = cell_beside(instance, i / 4, i % 4);
  for (u32 count = 1; count <= UINT16_MAX; count++) sets->logs[count] = logf((float)count);
  return sets;
}

void tile_sets_free(TileSets *sets) {
  if (!sets) return;
  FREE_ALL(sets->of_domain, sets->of_kind, sets->fitting, sets->beside, sets->symmetry, sets);
}
