#include "sampler.h"

#include <sched.h>
#include <string.h>
#include <sys/resource.h>

#include "inside.h"
#include "meter.h"
#include "probes.h"
#include "talk.h"

enum {
    /* A round wants as many good samples as fit in ROUND_NS, within these bounds. */
    ROUND_NS = 8000000,
    FEWEST = 4,
    MOST = 16,
    TRIES_PER_SAMPLE = 3,
    SLOW_NS = 50000000,
};

static double quiet_low, quiet_high;
static int64_t patience, waited;
static long laps;

void sampler_configure(void) {
    const char *name = request_word();
    const struct cpucycles_counter *const *counter = cpucycles_counters;
    while (*counter && name && strcmp((*counter)->name, name) != 0)
        counter++;
    if (!*counter || (*counter)->open())
        give_up("the counter is no longer there");
    laps = (long)request_number();
    quiet_low = request_number();
    quiet_high = request_number();
    patience = (int64_t)request_number();
    meter_start(*counter, laps);
}

static int is_quiet(struct reading reading) {
    double level = (double)(LATENCY_LAPS * reading.throughput) / (double)reading.latency;
    return laps == 0 || (quiet_low <= level && level <= quiet_high);
}

static long context_switches(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

static void wait_for_quiet(void) {
    for (int quiet_in_a_row = 0; quiet_in_a_row < 2 && waited < patience;) {
        int64_t start = wall_nanoseconds();
        quiet_in_a_row = is_quiet(meter_before()) ? quiet_in_a_row + 1 : 0;
        if (!quiet_in_a_row)
            waited += wall_nanoseconds() - start;
    }
}

static int reply_reading(struct reading reading) {
    reply(" %lld %lld", (long long)reading.latency, (long long)reading.throughput);
    return is_quiet(reading);
}

/* Returns whether the sample looks good. */
static int take_sample(const struct operation *operation, int is_long) {
    const struct inside *inside = 0;
    int64_t ticks;
    int interrupted;

    long switches = context_switches();
    int core = sched_getcpu();
    struct reading before = meter_before();
    int64_t start = wall_nanoseconds();
    if (is_long) {
        ticks = inside_call(operation->run, &inside);
        ticks -= inside->ticks;
        interrupted = inside->late;
    } else {
        interrupt_trap_set();
        ticks = meter_call(operation->run);
        interrupted = interrupt_trap_sprung();
    }
    int64_t wall = wall_nanoseconds() - start;
    struct reading after = meter_after();
    interrupted |= context_switches() != switches;
    const char *event = sched_getcpu() != core ? "m" : interrupted ? "i" : ".";

    reply("sample %s %lld %lld %s", operation->name, (long long)ticks, (long long)wall, event);
    int quiet = reply_reading(before);
    for (int i = 0; inside && i < inside->count; i++)
        quiet &= reply_reading(inside->readings[i]);
    quiet &= reply_reading(after);
    reply("\n");
    if (wall > SLOW_NS)
        reply_flush();
    return quiet && *event == '.';
}

static int prepare(const struct operation *operation) {
    return operation->prepare && operation->prepare();
}

static void collect(const struct operation *operation) {
    if (operation->collect)
        operation->collect();
}

/* One untimed call of an operation that has been prepared. Returns its length. */
static int64_t warm(const struct operation *operation) {
    int64_t start = wall_nanoseconds();
    operation->run();
    int64_t length = wall_nanoseconds() - start;
    collect(operation);
    return length + 1;
}

void sampler_round(const struct operation *operation) {
    /* The first call may include a library's set-up, so the second gives the length. */
    int64_t length = 0;
    for (int i = 0; i < 2; i++) {
        prepare(operation);
        length = warm(operation);
        reply("warm\n");
        reply_flush();
    }
    int64_t wanted = ROUND_NS / length;
    wanted = wanted < FEWEST ? FEWEST : wanted > MOST ? MOST : wanted;
    int is_long = laps > 0 && length > INSIDE_PERIOD_NS;
    if (is_long)
        inside_prepare(length);

    for (int taken = 0, good = 0; good < wanted && taken < TRIES_PER_SAMPLE * wanted; taken++) {
        if (taken >= wanted && waited >= patience)
            break;
        if (prepare(operation) && !is_long) {
            warm(operation);
            prepare(operation);
        }
        wait_for_quiet();
        good += take_sample(operation, is_long);
        collect(operation);
    }
    reply("waited %lld\n", (long long)waited);
    patience -= waited;
    waited = 0;
}
