/* The Arm virtual counter. It runs at a fixed rate, often far below the core's. */
#include "cpucycles.h"

#if defined(__aarch64__)
static const char *open_cntvct(void) {
    return 0;
}

static int64_t read_cntvct(void) {
    int64_t count;
    __asm__ volatile("isb\n\tmrs %0, cntvct_el0\n\tisb" : "=r"(count) : : "memory");
    return count;
}

const struct cpucycles_counter cpucycles_cntvct = {"cntvct", "ticks", open_cntvct, read_cntvct};
#endif
