/* Arithmetic modulo p = 2^127 - 1 on values in 0..p: the C twin of kummer_words_mulx.h. */
#ifndef KUMMER_WORDS_PORTABLE_H
#define KUMMER_WORDS_PORTABLE_H

#include <stdint.h>

typedef struct {
    uint64_t low, high;
} fe;

typedef unsigned __int128 uint128;

static inline uint128 words_join(uint64_t low, uint64_t high) {
    return (uint128)high << 64 | low;
}

/* 2^127 = 1. x is at most 2p, so the result is at most p. */
static inline fe words_fold(uint128 x) {
    uint64_t high = (uint64_t)(x >> 64);
    x = words_join((uint64_t)x, high & INT64_MAX) + (high >> 63);
    return (fe){(uint64_t)x, (uint64_t)(x >> 64)};
}

/* Reduces low + 2^64 middle + 2^128 high, which is below 2^254, with middle < 2^128 - 2^64. */
static inline fe words_reduce(uint128 low, uint128 middle, uint128 high) {
    middle += (uint64_t)(low >> 64);
    high += (uint64_t)(middle >> 64);
    uint128 above = high << 1 | (uint64_t)middle >> 63;
    return words_fold(words_join((uint64_t)low, (uint64_t)middle & INT64_MAX) + above);
}

static inline fe words_add(fe a, fe b) {
    return words_fold(words_join(a.low, a.high) + words_join(b.low, b.high));
}

/* p - b is b with its 127 bits flipped. */
static inline fe words_sub(fe a, fe b) {
    return words_add(a, (fe){~b.low, b.high ^ INT64_MAX});
}

static inline fe words_mul(fe a, fe b) {
    return words_reduce((uint128)a.low * b.low, (uint128)a.low * b.high + (uint128)a.high * b.low,
                        (uint128)a.high * b.high);
}

static inline fe words_square(fe a) {
    return words_reduce((uint128)a.low * a.low, (uint128)a.low * (a.high << 1),
                        (uint128)a.high * a.high);
}

/* factor < 2^62. */
static inline fe words_mul_small(fe a, uint64_t factor) {
    return words_reduce((uint128)a.low * factor, (uint128)a.high * factor, 0);
}

#endif
