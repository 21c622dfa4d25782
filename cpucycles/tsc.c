/* The x86 time-stamp counter. It runs at a fixed rate, which is not the core's. */
#include "cpucycles.h"

#if defined(__x86_64__)
#include <sys/prctl.h>

static const char *open_tsc(void) {
    int mode = PR_TSC_ENABLE;
    prctl(PR_GET_TSC, &mode);
    return mode == PR_TSC_ENABLE ? 0 : "not permitted";
}

static int64_t read_tsc(void) {
    uint32_t low, high;
    /* The fences keep the timed code from leaking past either reading. */
    __asm__ volatile("lfence\n\trdtsc\n\tlfence" : "=a"(low), "=d"(high) : : "memory");
    return (int64_t)((uint64_t)high << 32 | low);
}

const struct cpucycles_counter cpucycles_tsc = {"tsc", "ticks", open_tsc, read_tsc};
#endif
