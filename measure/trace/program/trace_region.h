/* The memory that a traced program shares with its tracer. tracing/tracer/region.py has the
 * same layout. */
#ifndef TRACE_REGION_H
#define TRACE_REGION_H

/* Offsets of the parts. */
#define TRACE_SCRATCH 0x800 /* 512 bytes, for the architecture to use as it likes */
#define TRACE_VECTOR_STATE 0x1000
#define TRACE_LOOKUP_KEYS 0x10000
#define TRACE_LOOKUP_BYTES 0x90000 /* of the keys, and again of the copies that they lead to */
#define TRACE_CODE 0x200000        /* begins with the architecture's switch.S */
#define TRACE_BYTES 0x4000000

/* Offsets of the fields that switch.S uses. */
#define TRACE_REGISTERS 0
#define TRACE_FLAGS 256
#define TRACE_JUMP 264
#define TRACE_TARGET 272
#define TRACE_EXIT 280
#define TRACE_HOST_STACK 288
#define TRACE_SPILL 296
#define TRACE_CURSOR 320

#ifndef __ASSEMBLER__
#include <stdint.h>

enum trace_command { TRACE_RUN, TRACE_DRAW, TRACE_SYSCALL, TRACE_FINISH };

struct trace_control {
    uint64_t registers[32], flags;
    uint64_t jump;   /* the copied code at which to go on */
    uint64_t target; /* where an indirect jump of the program leads */
    uint64_t exit;   /* which of the tracer's exits the copied code took */
    uint64_t host_stack, spill[3];
    uint64_t cursor; /* the end of the log */
    uint64_t command;

    /* What the program tells of itself. Bit n - 1 of `handled` says that signal n has a handler. */
    uint64_t base, thread_base, data_end, stack, stack_bytes, threads_held, handled;
    uint64_t return_address, randombytes, declassify;
    /* The first three are glibc's own, or 0. The program may have replaced the others. */
    uint64_t free, realloc, memalign, aligned_alloc, posix_memalign, failed_assertion;
    uint64_t layout[4]; /* whatever the architecture needs to read TRACE_VECTOR_STATE */

    /* The call that is about to start. `died` is set if it ran in a fork, and that was killed. */
    uint64_t process, died, function, outputs;
    struct {
        uint64_t address, length, secret;
    } arguments[6]; /* the outputs, and then all else that its pointers lead to */
};
#endif

#endif
