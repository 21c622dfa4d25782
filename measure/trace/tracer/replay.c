#include "replay.h"

#include <stdlib.h>
#include <string.h>

#include "course.h"
#include "values.h"

enum { RUNS_BEFORE_COMPILING = 2, WORDS_COMPARED = 128 };

struct block blocks[MOST_BLOCKS];

void replay_begin(size_t block_count, size_t site_count) {
    memset(file.taint, 0, sizeof file.taint);
    for (size_t i = 0; i < block_count; i++)
        blocks[i].runs = blocks[i].clock = 0;
    for (size_t i = 0; i < site_count; i++)
        sites[i].hits = sites[i].seen = sites[i].context = sites[i].streak_count = 0;
    for (size_t i = 0; i < watched_count; i++)
        watched[i].runs = 0;
    progress = (struct progress){0};
}

static unsigned char *run_by_the_rules(struct block *block, unsigned char *log) {
    uint64_t held = 0;
    for (struct step *step = steps + block->first_step; step->code != END; step++) {
        held = rule_for(step)(step, held, log);
        log += bytes_logged_for(step);
    }
    if (++block->slow_runs == RUNS_BEFORE_COMPILING)
        block->code = compile_block(steps + block->first_step);
    return log;
}

void replay(unsigned char *log, size_t length) {
    const unsigned char *end = log + length;
    while (log < end) {
        uint64_t number;
        memcpy(&number, log, sizeof number);
        log += sizeof number;
        if (number >= MOST_BLOCKS)
            abort(); /* the program has written over the log */
        struct block *block = &blocks[number];
        if (progress.undecided)
            observe(progress.undecided, block->address, progress.clock);
        progress.undecided = 0;
        if (progress.may_return)
            course_unwind(block->address);
        block->runs++;
        block->clock = progress.clock += block->instructions;
        log = block->code ? block->code(log) : run_by_the_rules(block, log);
    }
}

int replay_alike(const uint64_t *replayed, const uint64_t *fresh, size_t length) {
    for (size_t start = 0, words = length / 8; start < words; start += WORDS_COMPARED) {
        size_t end = words - start < WORDS_COMPARED ? words : start + WORDS_COMPARED;
        if (memcmp(replayed + start, fresh + start, 8 * (end - start)) == 0)
            continue;
        int differs = 0;
        for (size_t i = start; i < end; i++)
            differs |= (replayed[i] != fresh[i]) & (replayed[i] != BLOTTED);
        if (differs)
            return 0;
    }
    return 1;
}

static int writes(const struct step *step, size_t offset, size_t size) {
    enum code code = (enum code)step->code;
    int only_trims = code == COPY_WIDE && step->to == step->from;
    int fills = code == PUT || code == PUT_ALL || code == SPREAD || code == COPY || code == LOAD;
    return (fills || (code == COPY_WIDE && !only_trims)) && step->to - offset < size;
}

uint64_t replay_writer(size_t block_count, size_t offset, size_t size) {
    uint64_t writer = 0, latest = 0;
    for (const struct block *block = blocks; block < blocks + block_count; block++) {
        if (block->clock <= latest)
            continue;
        for (const struct step *step = steps + block->first_step; step->code != END; step++) {
            if (writes(step, offset, size)) {
                writer = writer_of(step);
                latest = block->clock;
            }
        }
    }
    return writer;
}
