/* One round of timing. Every call has fresh inputs from the partner, which checks every result. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "buffers.h"
#include "crash.h"
#include "meter.h"
#include "numbered.h"
#include "partner.h"
#include "protocol.h"
#include "random.h"
#include "sampler.h"

/* The first batch of inputs is about what a quiet round uses, since a later one cools the core. */
enum { FEWEST_AT_FIRST = 6, FEWEST_LATER = 2, MOST_AT_ONCE = 18, BATCH_NS_PER_STEP = 8000000 };
enum { REPEATED_ONE_IN = 4, TOUCHED_BYTES = 32 << 10, SMALLEST_PAGE = 4096 };

/* The operation in hand is `turns` consecutive steps of each handshake, from step `first`. */
static const struct entry_point *entry;
static int first, turns;
static struct handshake handshakes[MOST_HANDSHAKES], spare;
static struct arguments warming; /* they point into `spare` */
static int opened, calls, lengthened;
/* Null unless the driver has numbered its inputs. A sample is then named OPERATION:NUMBER. */
static const struct numbered *numbered;
static char name[NAME_BYTES], sample_name[NAME_BYTES + 16];
static struct origin origins[MOST_HANDSHAKES];

/* The timed calls always use these, which stay in the cache. */
static int (*function)(void *, void *, void *);
static struct arguments timed;
static int status;
/* It is made beforehand, so that the generator's own cost is not charged to the implementation.
 * There is as much as the first call drew, and then plenty more if calls differ in that. */
static unsigned char *randomness;
static size_t randomness_bytes, first_drawn;

/* Each call has a stream of its own, so that the partner can repeat it. */
static unsigned char seeds[SAMPLER_MOST_CALLS + 1][SEED_BYTES], warming_seed[SEED_BYTES];
static unsigned char round_seed[SEED_BYTES];
static int seeded;

static void give_randomness(void) {
    random_seed(seeds[calls], SEED_BYTES);
    random_fill(randomness, randomness_bytes);
    random_give(randomness, randomness_bytes);
    randombytes_drawn = 0;
}

/* These two are apart so that the choice between them is not timed. */
static void run_with_pointers(void) {
    status = function(timed.word[0].at, timed.word[1].at, timed.word[2].at);
}

static void run_with_words(void) {
    status = entry->call(timed.word);
}

/* It has the inputs of the first call, which is never a sample, and randomness of its own. */
static void warm(void) {
    random_seed(warming_seed, SEED_BYTES);
    random_fill(warming_seed, SEED_BYTES);
    (void)arguments_call(&warming);
    give_randomness();
}

static void open_batch(void) {
    int from = opened, fewest = from ? FEWEST_LATER : FEWEST_AT_FIRST;
    int64_t end = wall_nanoseconds() + (int64_t)first * BATCH_NS_PER_STEP;
    for (; opened - from < fewest || (opened - from < MOST_AT_ONCE && wall_nanoseconds() < end);
         opened++) {
        handshakes[opened] = handshake_allocate();
        partner_open(opened, first, first + turns, &origins[opened], &handshakes[opened]);
    }
}

/* Copies a step's arguments into the timed buffers, which are placed anew only to change length. */
static void load(const struct arguments *from) {
    for (int i = 0; i < argument_count(entry); i++) {
        if (!is_pointer(entry, i)) {
            timed.word[i] = from->word[i];
            continue;
        }
        if (!timed.word[i].at || timed.bytes[i] != from->bytes[i])
            timed.word[i].at = buffer_place(i, argument_name(entry, i), from->bytes[i], ALIGNED);
        timed.bytes[i] = from->bytes[i];
        if (!is_output(entry, i))
            memcpy(timed.word[i].at, from->word[i].at, from->bytes[i]);
    }
}

static void keep_for_warming(const struct arguments *from) {
    for (int i = 0; i < argument_count(entry); i++)
        if (is_input(entry, i))
            memcpy(handshake_resize(&spare, scheme.steps[first].values[i], from->bytes[i]),
                   from->word[i].at, from->bytes[i]);
    warming = handshake_arguments(&spare, first);
}

/* Our own buffers push the heap's end into new pages, where a call's blocks would then fault. */
static void touch_end_of_heap(void) {
    volatile unsigned char *end = malloc(TOUCHED_BYTES);
    for (size_t at = 0; end && at < TOUCHED_BYTES; at += SMALLEST_PAGE)
        end[at] = 0;
    free((void *)end);
}

static int prepare(void) {
    int short_of_inputs = calls == opened * turns;
    if (short_of_inputs && first == 0) {
        handshakes[opened++] = handshake_allocate();
        touch_end_of_heap();
    } else if (short_of_inputs) {
        open_batch();
    }
    int cooled = short_of_inputs && first > 0;
    if (cooled && calls > 0)
        warm(); /* the sampler does not warm for a long call */

    struct arguments next = handshake_arguments(&handshakes[calls / turns], first + calls % turns);
    load(&next);
    if (calls == 0)
        keep_for_warming(&next);
    if (numbered && calls >= SAMPLER_TRIAL_CALLS)
        snprintf(sample_name, sizeof sample_name, "%s:%lu", name,
                 (unsigned long)numbered->numbers[calls - SAMPLER_TRIAL_CALLS]);
    give_randomness();
    return cooled;
}

static void collect(void) {
    int step = first + calls % turns;
    handshake_collect(&handshakes[calls++ / turns], step, &timed, status);
    random_give(0, 0);
    if (calls == 1)
        first_drawn = randombytes_drawn;
    size_t wanted =
        randombytes_drawn == first_drawn ? first_drawn : 4 * (randombytes_drawn + first_drawn);
    if (wanted > randomness_bytes) {
        free(randomness);
        randomness_bytes = wanted;
        randomness = allocate(randomness_bytes);
    }
}

static void choose_inputs(void) {
    /* Nothing that randombytes has handed out so far tells of these. */
    random_seed(round_seed, SEED_BYTES);
    random_fill(round_seed, SEED_BYTES);
    random_fill(warming_seed, SEED_BYTES);
    random_fill(&seeds[0][0], sizeof seeds);
    for (int i = 0; i < MOST_HANDSHAKES; i++)
        origins[i] = (struct origin){.lengthened = lengthened};
    for (int i = 0; numbered && i < numbered->count; i++) {
        int call = SAMPLER_TRIAL_CALLS + i;
        origins[call].has_seed = 1;
        numbered_seeds(numbered, i, origins[call].seed, seeds[call]);
    }
}

static void time_operation(void) {
    snprintf(name, sizeof name, "%s%s", entry->operation, lengthened ? "_long" : "");
    snprintf(sample_name, sizeof sample_name, "%s", name);
    numbered = numbered_find(name);
    if (numbered && numbered->count == 0)
        return;
    if (numbered)
        turns = 1; /* a number stands for one call, and the partner takes the other turns */
    choose_inputs();
    function = (int (*)(void *, void *, void *))entry->function;
    timed = (struct arguments){.entry = entry};
    opened = calls = 0;
    randomness_bytes = 0;
    call_in_progress = entry->function_name;
    void (*run)(void) = entry->call ? run_with_words : run_with_pointers;
    int samples = numbered && numbered->every ? numbered->count : 0;
    sampler_round(&(struct operation){sample_name, prepare, run, collect, warm, samples});

    /* Keys made in advance would be valid, but not the ones that this randomness gives. */
    for (int i = 0; seeded && entry->draws && i < calls; i++)
        if (seeds[i][0] % REPEATED_ONE_IN == 0)
            partner_repeat(first + i % turns, seeds[i], &handshakes[i / turns]);
    for (int i = 0; i < opened; i++) {
        int done = calls - i * turns;
        if (done > 0)
            partner_close(i, first, first + (done < turns ? done : turns), &handshakes[i]);
        handshake_free(&handshakes[i]);
    }
}

static void time_steps(int from) {
    for (int next = from; scheme.steps[next].entry;) {
        first = next++;
        entry = scheme.steps[first].entry;
        while (scheme.steps[next].entry == entry && scheme.steps[next].timed)
            next++;
        turns = next - first;
        if (scheme.steps[first].timed)
            time_operation();
    }
}

static int first_to_take(int value) {
    for (int step = 0;; step++)
        for (int i = 0; i < argument_count(scheme.steps[step].entry); i++)
            if (scheme.steps[step].values[i] == value)
                return step;
}

/* time SEED SEEDED: the second is 1 if all its randomness comes from randombytes, or else 0. */
void serve_time(void) {
    size_t seed_length;
    const unsigned char *seed = request_bytes(&seed_length);
    random_seed(seed, seed_length);
    random_fill(round_seed, SEED_BYTES);
    seeded = request_number() != 0;
    spare = handshake_allocate();
    partner_start();
    for (lengthened = 0; lengthened <= (scheme.lengthened.bytes > 0); lengthened++)
        time_steps(lengthened ? first_to_take(scheme.lengthened.value) : 0);
    partner_stop();
    handshake_free(&spare);
}
