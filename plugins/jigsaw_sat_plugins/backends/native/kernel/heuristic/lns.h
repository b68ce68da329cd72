/* The tables of lns.c, which lns_setup.c makes. */
#include "../kernel.h"

typedef struct TileSets {
  u32 words; /* in a set */
  u64 *of_domain, *of_kind;
  u64 *fitting;    /* [4 * colour + side]: the tiles whose edge on that side fits that colour */
  u32 *beside;     /* [4 * cell + side]: the neighbour, or NONE */
  float *symmetry; /* of each kind: the logarithm of the turns that give each of its tiles */
  float logs[UINT16_MAX + 1];
} TileSets;
