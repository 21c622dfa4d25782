/* What each instruction does to the taint, as steps. tracing/steps.py has the same layout, and says
 * what each step means. */
#ifndef STEPS_H
#define STEPS_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_STEPS = 1 << 23, FILE_BYTES = 2560, CLEAN = 2464, VECTOR_BYTES = 64 };
/* No address is like this. A log may be replayed again, and a blot then stands for any value. */
#define BLOTTED UINT64_C(0xb107b107b107b107)

enum code {
    END,
    LOGGED,
    GET,
    ALSO,
    ALSO_ALL,
    ALSO_IF_ZERO,
    ANY,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_SIGNED,
    PUT,
    PUT_ALL,
    SPREAD,
    COPY,
    COPY_WIDE,
    OR,
    LANES,
    BLEND,
    LOAD,
    STORE,
    MOVE_STRING,
    FILL_STRING,
    SCAN_STRING,
    CHECK,
    CHECK_PATH,
    NOTE,
    CALL,
    RETURN,
    MUTE,
    PUT_FLAGS,
    JUMP,
    CHOOSE,
    OPERAND,
    BLOT,
    VALUE,
    PUBLIC,
    FREED,
    OR_WHERE,
};

/* to, from, base and index are offsets into the file of registers. */
struct step {
    uint8_t code, size, scale, index_bytes;
    uint16_t to, from, base, index;
    uint32_t site; /* 0 until the step has met a secret */
    uint64_t value;
};

extern struct step steps[MOST_STEPS];
/* The taint of the registers, and the values of those that were logged. */
extern struct file { unsigned char taint[FILE_BYTES], values[FILE_BYTES]; } file;

/* Takes one step, whose part of the log starts at `log`, and gives the new `held`. */
typedef uint64_t step_rule(struct step *step, uint64_t held, unsigned char *log);

step_rule *rule_for(const struct step *step);
size_t bytes_logged_for(const struct step *step);

/* A step's number as a writer. It is never 0. */
static inline uint32_t writer_of(const struct step *step) {
    return (uint32_t)(step - steps) + 1;
}

#endif
