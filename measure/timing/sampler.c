#include "sampler.h"

#include <sched.h>
#include <string.h>
#include <sys/resource.h>

#include "heartbeat.h"
#include "call_probes.h"
#include "meter.h"
#include "probes.h"
#include "protocol.h"

enum {
    /* A round wants as many good samples as fit in ROUND_NS, within these bounds. */
    ROUND_NS = 8000000,
    FEWEST = 4,
    MOST = 16,
    TRIES_PER_SAMPLE = 3,
    /* Vector units take most of a millisecond to reach full speed, and slow again when idle. */
    FIRST_WARMING_NS = 1000000,
    WARMING_NS = 200000,
    MOST_WARMING_NS = 200000000,
    SLOW_NS = 50000000,
    DEAR_INPUTS_NS = 300000000,
};

static double quiet_low, quiet_high;
static int64_t patience, waited;
static long laps;

static _Noreturn void lose_counter(const char *name, const char *fault) {
    reply("machine-fault the counter %s failed during the run: %s\n", name, fault);
    give_up("no counter");
}

void sampler_configure(void) {
    const char *name = request_word();
    const struct cpucycles_counter *const *counter = cpucycles_counters;
    while (*counter && name && strcmp((*counter)->name, name) != 0)
        counter++;
    laps = (long)request_number();
    /* The survey chose for the native compiler. A 32-bit build, or musl-gcc's, has less. */
    if (!*counter || !(*counter)->read || (laps && !HAVE_PROBES))
        dhbench_unsupported("this flag set's programs cannot use the run's counter");
    const char *fault = (*counter)->open();
    if (fault)
        lose_counter(name, fault);
    quiet_low = request_number();
    quiet_high = request_number();
    patience = (int64_t)request_number();
    meter_start(*counter, laps);
    /* A pinned perf event that has lost its register reads as nothing from then on. */
    if (meter_now() == 0)
        lose_counter(name, "something else has taken it");
}

static int is_quiet(struct reading reading) {
    double level = (double)(LATENCY_LAPS * reading.throughput) / (double)reading.latency;
    return laps == 0 || (quiet_low <= level && level <= quiet_high);
}

static struct rusage usage(void) {
    struct rusage so_far;
    getrusage(RUSAGE_THREAD, &so_far);
    return so_far;
}

/* Returns how long that took. */
static int64_t wait_for_quiet(void) {
    int64_t before = waited;
    for (int quiet_in_a_row = 0; quiet_in_a_row < 2 && waited < patience;) {
        int64_t start = wall_nanoseconds();
        quiet_in_a_row = is_quiet(meter_before()) ? quiet_in_a_row + 1 : 0;
        if (!quiet_in_a_row)
            waited += wall_nanoseconds() - start;
    }
    return waited - before;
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

    long switches = usage().ru_nivcsw;
    int core = sched_getcpu();
    struct reading before = meter_before();
    int64_t start = wall_nanoseconds();
    if (is_long) {
        ticks = call_probes_call(operation->run, &inside);
        interrupted = inside->late;
    } else {
        interrupt_trap_set();
        ticks = meter_call(operation->run);
        interrupted = interrupt_trap_sprung();
    }
    int64_t wall = wall_nanoseconds() - start;
    struct reading after = meter_after();
    if (is_long)
        ticks -= heartbeat_cost(start, start + wall);
    else
        interrupted |= heartbeat_cost(start, start + wall) != 0;
    interrupted |= usage().ru_nivcsw != switches;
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

/* The first call may include a library's set-up, so the second gives the length. */
static int64_t call_length(const struct operation *operation) {
    int64_t length = 0;
    for (int i = 0; i < SAMPLER_TRIAL_CALLS; i++) {
        prepare(operation);
        int64_t start = wall_nanoseconds();
        operation->run();
        length = wall_nanoseconds() - start + 1;
        collect(operation);
        reply("alive\n");
        reply_flush();
    }
    return length;
}

static void warm(const struct operation *operation, int64_t nanoseconds) {
    for (int64_t end = wall_nanoseconds() + nanoseconds;
         operation->warm && wall_nanoseconds() < end;)
        operation->warm();
}

/* A collected heap takes new pages at every call until its first collection, and then no more. */
static void warm_at_first(const struct operation *operation) {
    int64_t end = wall_nanoseconds() + MOST_WARMING_NS;
    warm(operation, FIRST_WARMING_NS / 2);
    long faults;
    do {
        faults = usage().ru_minflt;
        warm(operation, FIRST_WARMING_NS / 2);
    } while (usage().ru_minflt != faults && wall_nanoseconds() < end);
}

void sampler_round(const struct operation *operation) {
    /* Once one operation has waited in vain, the driver had better try another core. */
    static int gave_up;
    if (gave_up)
        return;
    int64_t start = wall_nanoseconds(), length = call_length(operation);
    /* A fast call may need a slow one, such as a key generation, to make each of its inputs. */
    int64_t preparing = wall_nanoseconds() - start - SAMPLER_TRIAL_CALLS * length;
    int64_t wanted = preparing > DEAR_INPUTS_NS ? FEWEST : ROUND_NS / length;
    wanted = wanted < FEWEST ? FEWEST : wanted > MOST ? MOST : wanted;
    int64_t most = TRIES_PER_SAMPLE * wanted;
    if (operation->samples)
        wanted = most = operation->samples;
    int is_long = laps > 0 && length > INSIDE_PERIOD_NS;
    heartbeat_find(length);
    if (is_long)
        call_probes_prepare(length);

    for (int taken = 0, good = 0; good < wanted && taken < most; taken++) {
        if (taken >= wanted && patience == 0)
            break;
        int cooled = prepare(operation);
        cooled |= wait_for_quiet() > WARMING_NS;
        /* With no patience at all, the driver wants samples whatever the noise. */
        if (patience > 0 && waited >= patience)
            break;
        if (is_long)
            heartbeat_dodge(length);
        else if (taken == 0)
            warm_at_first(operation);
        else if (cooled)
            warm(operation, WARMING_NS);
        good += take_sample(operation, is_long);
        collect(operation);
    }
    reply("waited %lld\n", (long long)waited);
    gave_up = patience > 0 && waited >= patience;
    waited = 0;
}
