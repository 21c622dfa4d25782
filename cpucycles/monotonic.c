/* The system's monotonic clock: the last resort, and the reference for examining the others. */
#include "cpucycles.h"

#include <time.h>

static const char *open_monotonic(void) {
    return 0;
}

static int64_t read_monotonic(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

const struct cpucycles_counter cpucycles_monotonic = {"monotonic", "ns", open_monotonic,
                                                      read_monotonic};
