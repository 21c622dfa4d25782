#include "heartbeat.h"

#include <stdlib.h>

#include "meter.h"

enum {
    PERIOD_NS = 1000000,
    LISTENED_PERIODS = 5,
    SHORTEST_GAP_NS = 2000,
    JITTER_NS = 15000,
    MOST_GAPS = 64,
};

struct gap {
    int64_t start, ticks;
    int claimed;
};

/* There may be two beats: the guest's and the host's. */
static struct gap beats[2];
static int beat_count = -1;

static int listen_for_gaps(struct gap *gaps) {
    int count = 0;
    int64_t first = wall_nanoseconds(), last = first, older = meter_now(), newer = older;
    while (last - first < (int64_t)LISTENED_PERIODS * PERIOD_NS && count < MOST_GAPS) {
        int64_t now = wall_nanoseconds(), ticks = meter_now();
        /* The gap fell on one side of the last counter reading or the other. The shorter of the
         * two steps is the loop's own cost. */
        if (now - last > SHORTEST_GAP_NS)
            gaps[count++] = (struct gap){last, llabs((ticks - newer) - (newer - older)), 0};
        last = now;
        older = newer;
        newer = ticks;
    }
    return count;
}

void heartbeat_find(void) {
    struct gap gaps[MOST_GAPS];
    if (beat_count >= 0)
        return;
    beat_count = 0;
    int count = listen_for_gaps(gaps);
    for (int i = 0; i < count && beat_count < 2; i++) {
        int64_t costs[MOST_GAPS];
        int in_phase = 0;
        for (int j = i; j < count; j++) {
            int64_t phase = (gaps[j].start - gaps[i].start + JITTER_NS) % PERIOD_NS;
            if (!gaps[j].claimed && phase < (int64_t)2 * JITTER_NS) {
                costs[in_phase++] = gaps[j].ticks;
                gaps[j].claimed = 1;
            }
        }
        if (in_phase >= LISTENED_PERIODS - 1)
            beats[beat_count++] = (struct gap){gaps[i].start, median_of(costs, in_phase), 1};
    }
}

int64_t heartbeat_cost(int64_t from, int64_t to) {
    int64_t cost = 0;
    for (const struct gap *beat = beats; beat - beats < beat_count; beat++)
        cost += beat->ticks * ((to - beat->start) / PERIOD_NS - (from - beat->start) / PERIOD_NS);
    return cost;
}
