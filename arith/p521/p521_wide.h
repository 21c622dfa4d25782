/* Signed 128-bit sums of word products. Arithmetic wraps modulo 2^128.
 * On x86-64 each step is a line of assembly, because gcc 12 moves and spills __int128 pairs. */
#ifndef P521_WIDE_H
#define P521_WIDE_H

#include <stdint.h>

#define WIDE_INLINE static inline __attribute__((always_inline))

typedef struct {
    uint64_t low;
    int64_t high;
} wide;

#if defined(__x86_64__) && !defined(P521_PORTABLE)

WIDE_INLINE wide wide_product(int64_t a, const int64_t *b) {
    wide r;
    __asm__("imulq %3" : "=a"(r.low), "=d"(r.high) : "0"(a), "m"(*b) : "cc");
    return r;
}

WIDE_INLINE wide wide_add(wide a, wide b) {
    __asm__("add %2, %0\n\tadc %3, %1"
            : "+&r"(a.low), "+r"(a.high)
            : "r"(b.low), "r"(b.high)
            : "cc");
    return a;
}

WIDE_INLINE wide wide_sub(wide a, wide b) {
    __asm__("sub %2, %0\n\tsbb %3, %1"
            : "+&r"(a.low), "+r"(a.high)
            : "r"(b.low), "r"(b.high)
            : "cc");
    return a;
}

WIDE_INLINE wide wide_add_product(wide sum, int64_t a, const int64_t *b) {
    __asm__("imulq %3\n\tadd %%rax, %0\n\tadc %%rdx, %1"
            : "+r"(sum.low), "+r"(sum.high), "+a"(a)
            : "m"(*b)
            : "rdx", "cc");
    return sum;
}

#else

WIDE_INLINE unsigned __int128 wide_join(wide a) {
    return (unsigned __int128)(uint64_t)a.high << 64 | a.low;
}

WIDE_INLINE wide wide_split(unsigned __int128 a) {
    return (wide){(uint64_t)a, (int64_t)(a >> 64)};
}

WIDE_INLINE wide wide_product(int64_t a, const int64_t *b) {
    return wide_split((unsigned __int128)((__int128)a * *b));
}

WIDE_INLINE wide wide_add(wide a, wide b) {
    return wide_split(wide_join(a) + wide_join(b));
}

WIDE_INLINE wide wide_sub(wide a, wide b) {
    return wide_split(wide_join(a) - wide_join(b));
}

WIDE_INLINE wide wide_add_product(wide sum, int64_t a, const int64_t *b) {
    return wide_add(sum, wide_product(a, b));
}

#endif

/* Rounds down. 0 < bits < 64. */
WIDE_INLINE wide wide_shift(wide a, int bits) {
    return (wide){a.low >> bits | (uint64_t)a.high << (64 - bits), a.high >> bits};
}

#endif
