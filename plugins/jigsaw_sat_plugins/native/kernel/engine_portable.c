/* What every processor can run. It has no primitives. */
#define VECTORS
#define CONCUR_ROUND portable_concur_round

#include "concurring.h"
