/* Follows the taint along a log of what the CPU ran.
 *
 * The log names each block of instructions, and gives the registers that formed its addresses. For
 * each block the tracer has written steps that do to the taint what the block does to the data.
 * tracing/tracer/replay.py has the same layout. */
#ifndef REPLAY_H
#define REPLAY_H

#include <stddef.h>
#include <stdint.h>

#include "compile.h"

enum { MOST_BLOCKS = 1 << 20 };

extern struct block {
    uint64_t address, first_step, instructions;
    /* In this call: how often it ran, and the clock when it last did. */
    uint64_t runs, clock;
    /* How often it has run by the rules, in any call; and its code, once that is worth making. */
    uint64_t slow_runs;
    compiled_block *code;
} blocks[MOST_BLOCKS];

/* Clean registers, no callers, and no hits or runs so far. */
void replay_begin(size_t block_count, size_t site_count);
/* It also blots out the words of the log that made no difference to the taint or to a site. */
void replay(unsigned char *log, size_t length);
/* Whether a fresh log is the same as one that was replayed, but for the blots. */
int replay_alike(const uint64_t *replayed, const uint64_t *fresh, size_t length);
/* The step that last wrote to this part of the file of registers, or 0. */
uint64_t replay_writer(size_t block_count, size_t offset, size_t size);

#endif
