/* Writing x86-64 instructions, for compile.c. An opcode is a string, with its prefixes. */
#ifndef EMIT_H
#define EMIT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };

#define READ "\x48\x8b"
#define WRITE "\x48\x89"
#define READ_32 "\x8b"
#define OR_IN "\x48\x0b"
#define OR_OUT "\x48\x09"
#define XOR_32 "\x33"
#define BORROW "\x48\x1b"
#define TEST "\x48\x85"
#define ADDRESS "\x48\x8d"
#define VECTOR_READ "\xf3\x0f\x6f"
#define VECTOR_WRITE "\xf3\x0f\x7f"
#define VECTOR_OR "\x66\x0f\xeb"
#define VECTOR_XOR "\x66\x0f\xef"
/* These take a number in the place of their first register, to say which operation is meant. */
#define WITH_CONSTANT "\x48\x81"
#define SHIFT "\x48\xc1"
#define UNARY "\x48\xf7"
enum { ADDING = 0, NEGATING = 3, ANDING = 4, COMPARING = 7, LEFT = 4, RIGHT = 5, SIGNED = 7 };
/* Jumps with a distance of one byte. */
enum { IF_ZERO = 0x74, IF_NOT_ZERO = 0x75, IF_ABOVE = 0x77 };

/* Where the next byte goes. */
static unsigned char *next;

static inline void number(uint64_t value, size_t length) {
    memcpy(next, &value, length);
    next += length;
}

static inline void text(const char *bytes) {
    while (*bytes)
        number((unsigned char)*bytes++, 1);
}

static inline void distance_to(uintptr_t target) {
    number(target - (uintptr_t)(next + 4), 4);
}

static inline void registers(const char *opcode, unsigned first, unsigned second) {
    text(opcode);
    number(0xc0 | first << 3 | second, 1);
}

/* The second operand is at base + offset. */
static inline void memory(const char *opcode, unsigned first, unsigned base, size_t offset) {
    int near = offset < 0x80;
    text(opcode);
    number((near ? 0x40 : 0x80) | first << 3 | base, 1);
    number(offset, near ? 1 : 4);
}

/* The second operand is at base + scale * index + offset. The scale is 1, 2, 4 or 8. */
static inline void indexed(const char *opcode, unsigned first, unsigned base, unsigned scale,
                           unsigned index, size_t offset) {
    text(opcode);
    number((offset ? 0x84 : 0x04) | first << 3, 1);
    number((unsigned)__builtin_ctz(scale) << 6 | index << 3 | base, 1);
    number(offset, offset ? 4 : 0);
}

static inline void point_at(unsigned which, const void *target) {
    text(ADDRESS);
    number(which << 3 | 5, 1);
    distance_to((uintptr_t)target);
}

static inline void shift(unsigned way, unsigned which, unsigned bits) {
    registers(SHIFT, way, which);
    number(bits, 1);
}

/* Adds, ands or compares. A constant of more than 32 bits goes through rsi. */
static inline void with_constant(unsigned operation, unsigned which, uint64_t constant) {
    if ((int64_t)constant == (int32_t)constant) {
        registers(WITH_CONSTANT, operation, which);
        number(constant, 4);
        return;
    }
    text("\x48\xbe");
    number(constant, 8);
    registers((const char[]){0x48, (char)(operation << 3 | 3), 0}, which, RSI);
}

/* Gives what `land` needs. It must land within 127 bytes. */
static inline unsigned char *jump(unsigned condition) {
    number(condition, 2);
    return next;
}

static inline void land(unsigned char *jumped) {
    if (next - jumped > INT8_MAX)
        __builtin_trap();
    jumped[-1] = (unsigned char)(next - jumped);
}

#endif
