/* Fake counters, and a fake clock that gains 10 ns whenever either is read. */
#include "cpucycles.h"

static int64_t now;

static int64_t clock_read(void) {
    return now += 10;
}

static const char *opens(void) {
    return 0;
}

static const char *refuses(void) {
    return "not permitted";
}

static int64_t sound(void) {
    return 3 * clock_read();
}

static int64_t descheduled(void) {
    now += now % 70000 < 30 ? 5000000 : 0;
    return sound();
}

static int64_t still(void) {
    return 5;
}

static int64_t backwards(void) {
    return sound() - now / 1000000 * 500;
}

static int64_t jumping(void) {
    return sound() + now / 1000000 * 400000;
}

static int64_t coarse(void) {
    return clock_read() / 10000 * 10000;
}

static const struct cpucycles_counter fakes[] = {
    {"closed", "cycles", refuses, sound},     {"still", "cycles", opens, still},
    {"backwards", "ticks", opens, backwards}, {"jumping", "ticks", opens, jumping},
    {"coarse", "ns", opens, coarse},          {"descheduled", "ticks", opens, descheduled},
    {"sound", "ticks", opens, sound},
};

/* Offers the first `count` fakes. */
int pick_among(int count, struct cpucycles_report *reports) {
    const struct cpucycles_counter *offered[sizeof fakes / sizeof fakes[0] + 1] = {0};
    for (int i = 0; i < count; i++)
        offered[i] = &fakes[i];
    now = 0;
    return cpucycles_pick(offered, clock_read, reports);
}

/* How far the perf counter moves over some work, or -1 where the kernel refuses it. */
int64_t perf_progress(void) {
    if (cpucycles_perf.open())
        return -1;
    int64_t start = cpucycles_perf.read();
    for (volatile int i = 0; i < 100000; i++)
        continue;
    return cpucycles_perf.read() - start;
}
