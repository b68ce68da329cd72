/* The table of engines, the slowest first. To add one, write its file and give it a row here. */
#include "../exhaustive/batch.h"

static bool always(void) { return true; }

#ifdef FOR_X86
static bool has_avx2(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
static bool has_avx512(void) {
  return has_avx2() && __builtin_cpu_supports("avx512vbmi") &&
         __builtin_cpu_supports("avx512vbmi2");
}
#endif

const Engine ENGINES[] = {
    {"portable", always, NULL, NULL},
#ifdef FOR_X86
    {"avx2", has_avx2, &AVX2_PAIR_LOOPS, NULL},
    {"avx512", has_avx512, &AVX2_PAIR_LOOPS, &AVX512_LANE_LOOPS},
#endif
#ifdef FOR_ARM
    {"neon", always, &NEON_PAIR_LOOPS, NULL},
#endif
    {NULL, NULL, NULL, NULL},
};
