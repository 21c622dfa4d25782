/* Arithmetic modulo p = 2^127 - 1 on values in 0..p, with BMI2's mulx.
 * kummer_words_portable.h is the C twin. */
#ifndef KUMMER_WORDS_MULX_H
#define KUMMER_WORDS_MULX_H

#include <stdint.h>

typedef struct {
    uint64_t low, high;
} fe;

/* Moves bit 127 of (r0, r1) to bit 0. A value of at most 2p becomes at most p. */
#define WORDS_FOLD                                                                                 \
    "btr $63, %[r1]\n\t"                                                                           \
    "adc $0, %[r0]\n\t"                                                                            \
    "adc $0, %[r1]\n\t"

/* Reduces (r0, r1, r2, r3) < 2^254: adds the bits from 127 up to those below, then folds. */
#define WORDS_REDUCE                                                                               \
    "btr $63, %[r1]\n\t"                                                                           \
    "adc %[r2], %[r2]\n\t"                                                                         \
    "adc %[r3], %[r3]\n\t"                                                                         \
    "add %[r2], %[r0]\n\t"                                                                         \
    "adc %[r3], %[r1]\n\t" WORDS_FOLD

static inline fe words_add(fe a, fe b) {
    __asm__("add %[b0], %[r0]\n\t"
            "adc %[b1], %[r1]\n\t" WORDS_FOLD
            : [r0] "+&r"(a.low), [r1] "+r"(a.high)
            : [b0] "r"(b.low), [b1] "r"(b.high)
            : "cc");
    return a;
}

/* A borrow sets bit 127. Clearing it leaves the difference plus 2^127, which is 1 too many. */
static inline fe words_sub(fe a, fe b) {
    __asm__("sub %[b0], %[r0]\n\t"
            "sbb %[b1], %[r1]\n\t"
            "btr $63, %[r1]\n\t"
            "sbb $0, %[r0]\n\t"
            "sbb $0, %[r1]"
            : [r0] "+&r"(a.low), [r1] "+r"(a.high)
            : [b0] "r"(b.low), [b1] "r"(b.high)
            : "cc");
    return a;
}

static inline fe words_mul(fe a, fe b) {
    uint64_t r0, r1, r2, r3, t0, t1;
    __asm__("mulx %[b0], %[r0], %[r1]\n\t"
            "mulx %[b1], %[t0], %[t1]\n\t"
            "mov %[a1], %%rdx\n\t"
            "mulx %[b1], %[r2], %[r3]\n\t"
            "add %[t0], %[r1]\n\t"
            "adc $0, %[t1]\n\t" /* t1 < 2^63 */
            "mulx %[b0], %[t0], %%rdx\n\t"
            "add %[t0], %[r1]\n\t"
            "adc %%rdx, %[t1]\n\t" /* no carry: rdx < 2^63 too */
            "add %[t1], %[r2]\n\t"
            "adc $0, %[r3]\n\t" WORDS_REDUCE
            : [r0] "=&r"(r0), [r1] "=&r"(r1), [r2] "=&r"(r2), [r3] "=&r"(r3), [t0] "=&r"(t0),
              [t1] "=&r"(t1), "+&d"(a.low)
            : [a1] "r"(a.high), [b0] "r"(b.low), [b1] "r"(b.high)
            : "cc");
    return (fe){r0, r1};
}

static inline fe words_square(fe a) {
    uint64_t r0, r1, r2, r3, t0, t1;
    __asm__("mulx %%rdx, %[r0], %[r1]\n\t"
            "lea (%[a1], %[a1]), %[t0]\n\t"
            "mulx %[t0], %[t0], %[t1]\n\t"
            "mov %[a1], %%rdx\n\t"
            "mulx %%rdx, %[r2], %[r3]\n\t"
            "add %[t0], %[r1]\n\t"
            "adc %[t1], %[r2]\n\t"
            "adc $0, %[r3]\n\t" WORDS_REDUCE
            : [r0] "=&r"(r0), [r1] "=&r"(r1), [r2] "=&r"(r2), [r3] "=&r"(r3), [t0] "=&r"(t0),
              [t1] "=&r"(t1), "+&d"(a.low)
            : [a1] "r"(a.high)
            : "cc");
    return (fe){r0, r1};
}

/* factor < 2^62. The high word's product is doubled, so that its own high word stands at 2^127. */
static inline fe words_mul_small(fe a, uint64_t factor) {
    uint64_t r0, r1, t0, t1;
    __asm__("mulx %[twice], %[t0], %[t1]\n\t"
            "mulx %[a0], %[r0], %[r1]\n\t"
            "shr $1, %[t0]\n\t"
            "add %[t1], %[r0]\n\t"
            "adc %[t0], %[r1]\n\t" WORDS_FOLD
            : [r0] "=&r"(r0), [r1] "=&r"(r1), [t0] "=&r"(t0), [t1] "=&r"(t1)
            : [a0] "r"(a.low), [twice] "r"(a.high << 1), "d"(factor)
            : "cc");
    return (fe){r0, r1};
}

#endif
