/* The commonest steps become a few instructions each, and the others a call of their rule.
 * tests/tracing/test_compiled_steps.py holds the two ways to the same results.
 *
 * In the code, rax is `held`, rbp points to the file and rbx to the block's log. Vectors go in
 * pieces of 16 bytes. SSE4.1 is the newest extension used, and every CPU with xsave has it. */
#include "../tracer/compile.h"

#ifdef __x86_64__
#include <sys/mman.h>

#include "../tracer/shadow.h"
#include "emit.h"

enum { CODE_BYTES = 64 << 20, PAGE = 4096, LONGEST_STEP = 512, PIECE = 16 };
enum { VALUES = offsetof(struct file, values) };
/* The vector registers below this one hold the pieces. */
enum { SPARE = VECTOR_BYTES / PIECE };

/* It lies within the library, so that 32 bits reach every rule and step. */
static _Alignas(PAGE) unsigned char code[CODE_BYTES];

static void call_rule(struct step *step, size_t logged) {
    point_at(RDI, step);
    registers(READ, RSI, RAX);
    memory(ADDRESS, RDX, RBX, logged);
    text("\xe8");
    distance_to((uintptr_t)rule_for(step));
}

static int moves_at_once(size_t size) {
    return size && size <= VECTOR_BYTES && !(size & (size - 1));
}

/* Into rsi if they fit, and else into the pieces. */
static void read_bytes(unsigned base, size_t offset, size_t size) {
    static const char *const opcodes[] = {
        [1] = "\x0f\xb6", [2] = "\x0f\xb7", [4] = READ_32, [8] = READ};
    if (size && size < PIECE)
        memory(opcodes[size], RSI, base, offset);
    for (size_t i = 0; i < size / PIECE; i++)
        memory(VECTOR_READ, (unsigned)i, base, offset + PIECE * i);
}

static void write_bytes(unsigned base, size_t offset, size_t size) {
    static const char *const opcodes[] = {
        [1] = "\x40\x88", [2] = "\x66\x89", [4] = "\x89", [8] = WRITE};
    if (size && size < PIECE)
        memory(opcodes[size], RSI, base, offset);
    for (size_t i = 0; i < size / PIECE; i++)
        memory(VECTOR_WRITE, (unsigned)i, base, offset + PIECE * i);
}

static void mask(unsigned which, uint64_t bits) {
    if (bits == UINT32_MAX)
        registers(READ_32, which, which);
    else if (bits != UINT64_MAX)
        with_constant(ANDING, which, bits);
}

/* Any bit of one register sets all of another. */
static void smear(unsigned to, unsigned from) {
    if (to != from)
        registers(READ, to, from);
    registers(UNARY, NEGATING, to);
    registers(BORROW, to, to);
}

static void read_masked(unsigned which, size_t offset, uint64_t bits) {
    if (offset == CLEAN) {
        registers(XOR_32, which, which);
        return;
    }
    memory(READ, which, RBP, offset);
    mask(which, bits);
}

/* Writes these bits of `held`, smeared or not, with what is kept of the word at `from`. */
static void put(const struct step *step, uint64_t bits, size_t from, uint64_t kept) {
    if (step->code == PUT)
        registers(READ, RCX, RAX);
    else
        smear(RCX, RAX);
    mask(RCX, bits);
    if (kept && from != CLEAN) {
        read_masked(RDX, from, kept);
        registers(OR_IN, RCX, RDX);
    }
    memory(WRITE, RCX, RBP, step->to);
}

/* This and the next two give 0 for a step that is not of their kind. */
static int word_step(struct step *step) {
    switch (step->code) {
    case GET:
        read_masked(RAX, step->from, step->value);
        return 1;
    case ALSO:
    case ALSO_ALL:
        read_masked(RCX, step->from, step->value);
        if (step->code == ALSO_ALL)
            smear(RCX, RCX);
        registers(OR_IN, RAX, RCX);
        return 1;
    case SHIFT_LEFT:
        shift(LEFT, RAX, step->size);
        return 1;
    case SHIFT_RIGHT:
        shift(RIGHT, RAX, step->size);
        return 1;
    case SHIFT_SIGNED:
        shift(SIGNED, RAX, step->size);
        return 1;
    case PUT:
    case PUT_ALL:
        put(step, step->value, step->from, ~step->value);
        return 1;
    case PUT_FLAGS:
        put(step, (uint32_t)step->value, step->to, ~(step->value >> 32));
        return 1;
    case NOTE:
        smear(RCX, RAX);
        memory(OR_OUT, RCX, RBP, step->to);
        /* The mark stays for good, so one that is there already needs no code. */
        if (!step->site) {
            mask(RCX, 1);
            point_at(RDX, &step->site);
            memory("\x09", RCX, RDX, 0); /* or, of 32 bits */
        }
        return 1;
    default:
        return 0;
    }
}

static int bytes_step(const struct step *step, size_t logged) {
    static const char *const compare[] = {
        [1] = "\x66\x0f\x74", [2] = "\x66\x0f\x75", [4] = "\x66\x0f\x76", [8] = "\x66\x0f\x38\x29"};
    unsigned size = step->size, pieces = size / PIECE;
    if (!moves_at_once(size))
        return 0;
    if (step->code == LOGGED) {
        read_bytes(RBX, logged, size);
        write_bytes(RBP, VALUES + step->to, size);
        return 1;
    }
    if (step->code == ANY && size >= 8) {
        for (size_t i = 0; i < size; i += 8)
            memory(OR_IN, RAX, RBP, step->from + i);
        return 1;
    }
    if (step->code == COPY) {
        read_bytes(RBP, step->from, size);
    } else if (step->code == SPREAD) {
        smear(RSI, RAX);
        if (pieces)
            registers("\x66\x48\x0f\x6e", SPARE, RSI); /* movq */
        for (unsigned i = 0; i < pieces; i++) {
            registers("\x66\x0f\x70", i, SPARE); /* pshufd */
            number(0, 1);
        }
    } else if (step->code == COPY_WIDE && pieces) {
        read_bytes(RBP, step->from, size);
        for (size = VECTOR_BYTES; pieces < SPARE; pieces++)
            registers(VECTOR_XOR, pieces, pieces);
    } else if (step->code == OR && size >= 8) {
        read_bytes(RBP, step->from, size);
        if (!pieces)
            memory(OR_IN, RSI, RBP, step->base);
        for (unsigned i = 0; i < pieces; i++) {
            memory(VECTOR_READ, SPARE, RBP, step->base + (size_t)PIECE * i);
            registers(VECTOR_OR, i, SPARE);
        }
    } else if (step->code == LANES && pieces && moves_at_once(step->scale) && step->scale <= 8) {
        read_bytes(RBP, step->to, size);
        registers(VECTOR_XOR, SPARE, SPARE);
        /* Twice, since the first comparison with zero gives the lanes that are clean. */
        for (unsigned i = 0; i < 2 * pieces; i++)
            registers(compare[step->scale], i / 2, SPARE);
    } else {
        return 0;
    }
    write_bytes(RBP, step->to, size);
    return 1;
}

/* As shadow_sign does it, for the offset rdx in the chunk rcx. */
static void sign(const struct step *step) {
    registers(READ, RDI, RDX);
    shift(RIGHT, RDI, 3);
    memory(ADDRESS, RSI, RDX, step->size - 1U);
    shift(RIGHT, RSI, 3);
    for (size_t i = 0, words = (step->size + 7U) / 8; i <= words; i++) {
        size_t offset = offsetof(struct chunk, writers) + (i < words ? 4 * i : 0);
        indexed("\xc7", 0, RCX, 4, i < words ? RDI : RSI, offset); /* mov, of 32 bits */
        number(writer_of(step), 4);
    }
    shift(RIGHT, RDX, (unsigned)__builtin_ctz(SHADOW_PAGE));
    indexed("\xc6", 0, RCX, 1, RDX, offsetof(struct chunk, written)); /* mov, of a byte */
    number(1, 1);
}

/* Leaves the address in rdx, and the zero flag set if it is public. */
static void find_address(const struct step *step) {
    memory(READ, RDX, RBP, VALUES + step->base);
    if (step->index != CLEAN) {
        memory(READ, RCX, RBP, VALUES + step->index);
        indexed(ADDRESS, RDX, RDX, step->scale, RCX, 0);
    }
    if (step->value)
        with_constant(ADDING, RDX, step->value);
    memory(READ, RCX, RBP, step->base);
    memory(OR_IN, RCX, RBP, step->index);
}

/* The rule is called only for a secret address, a new chunk, or an access across a page's end. */
static int memory_step(struct step *step) {
    int scaled = step->index == CLEAN || (moves_at_once(step->scale) && step->scale <= 8);
    if ((step->code != LOAD && step->code != STORE) || step->index_bytes != 8 || !scaled ||
        !moves_at_once(step->size))
        return 0;
    find_address(step);
    unsigned char *secret = jump(IF_NOT_ZERO);
    registers(READ, RDI, RDX);
    mask(RDI, SHADOW_PAGE - 1);
    with_constant(COMPARING, RDI, SHADOW_PAGE - step->size);
    unsigned char *across = jump(IF_ABOVE);
    registers(READ, RCX, RDX);
    shift(LEFT, RCX, 16);
    shift(RIGHT, RCX, 16 + SHADOW_CHUNK_BITS);
    point_at(RDI, shadow_chunks);
    indexed(READ, RCX, RDI, 8, RCX, 0);
    registers(TEST, RCX, RCX);
    unsigned char *usual = jump(IF_NOT_ZERO);
    land(secret);
    land(across);
    call_rule(step, 0);
    text("\xe9");
    unsigned char *done = next += 4;

    land(usual);
    mask(RDX, SHADOW_CHUNK_BYTES - 1);
    indexed(ADDRESS, RDI, RCX, 1, RDX, offsetof(struct chunk, taint));
    if (step->code == LOAD) {
        read_bytes(RDI, 0, step->size);
        write_bytes(RBP, step->to, step->size);
    } else {
        read_bytes(RBP, step->from, step->size);
        write_bytes(RDI, 0, step->size);
        unsigned char *clean = 0;
        if (step->size < 8) {
            registers(TEST, RSI, RSI);
            clean = jump(IF_ZERO);
        }
        sign(step);
        if (clean)
            land(clean);
    }
    memcpy(done - 4, &(int32_t){(int32_t)(next - done)}, 4);
    return 1;
}

static int has_room(void) {
    return next && code + CODE_BYTES - next >= LONGEST_STEP;
}

compiled_block *compile_block(struct step *first) {
    if (!next && mprotect(code, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC) == 0)
        next = code;
    if (!has_room())
        return 0;
    unsigned char *start = next;
    text("\x53\x55\x51"); /* push rbx, rbp, and a third to align the stack */
    registers(READ, RBX, RDI);
    point_at(RBP, &file);
    registers(XOR_32, RAX, RAX);
    size_t logged = 0;
    for (struct step *step = first; step->code != END; step++) {
        if (!word_step(step) && !bytes_step(step, logged) && !memory_step(step))
            call_rule(step, logged);
        logged += bytes_logged_for(step);
        if (!has_room())
            return 0;
    }
    memory(ADDRESS, RAX, RBX, logged);
    text("\x59\x5d\x5b\xc3"); /* pop them, and return */
    return (compiled_block *)start;
}

#else

compiled_block *compile_block(struct step *first) {
    (void)first;
    return 0;
}

#endif
