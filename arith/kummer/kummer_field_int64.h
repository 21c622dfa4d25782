/* The field of p = 2^127 - 1 elements in two 64-bit words.
 * Every function takes and leaves values in 0..p, so zero has two forms. Results may overlap
 * arguments. */
#ifndef KUMMER_FIELD_INT64_H
#define KUMMER_FIELD_INT64_H

#include <stdint.h>

#include "bytes.h"
#include "count.h"
#include "ct.h"
#include "verify.h"

#if defined(__x86_64__) && defined(__BMI2__)
#include "kummer_words_mulx.h"
#else
#include "kummer_words_portable.h"
#endif

#define FE_CHECK(a) VERIFY_CHECK((a)->high >> 63 == 0)

static inline void fe_add(fe *r, const fe *a, const fe *b) {
    COUNT("add", 1);
    FE_CHECK(a);
    FE_CHECK(b);
    *r = words_add(*a, *b);
}

static inline void fe_sub(fe *r, const fe *a, const fe *b) {
    COUNT("add", 1);
    FE_CHECK(a);
    FE_CHECK(b);
    *r = words_sub(*a, *b);
}

static inline void fe_mul(fe *r, const fe *a, const fe *b) {
    COUNT("mul", 1);
    FE_CHECK(a);
    FE_CHECK(b);
    *r = words_mul(*a, *b);
}

static inline void fe_square(fe *r, const fe *a) {
    COUNT("square", 1);
    FE_CHECK(a);
    *r = words_square(*a);
}

/* factor is public, and may be negative. */
static inline void fe_mul_small(fe *r, const fe *a, int32_t factor) {
    COUNT("mul_small", 1);
    FE_CHECK(a);
    fe negated = {~a->low, a->high ^ INT64_MAX};
    *r = factor < 0 ? words_mul_small(negated, -(int64_t)factor) : words_mul_small(*a, factor);
}

static inline void fe_swap(fe *a, fe *b, uint64_t mask) {
    ct_swap(&a->low, &b->low, 1, mask);
    ct_swap(&a->high, &b->high, 1, mask);
}

/* Ignores bit 127. */
static inline void fe_from_bytes(fe *r, const unsigned char bytes[16]) {
    uint64_t words[2];
    words_from_le(words, 2, bytes, 16);
    *r = (fe){words[0], words[1] & INT64_MAX};
}

/* Writes the value in 0..p - 1. */
static inline void fe_to_bytes(unsigned char bytes[16], const fe *a) {
    FE_CHECK(a);
    uint64_t is_p = ct_mask_zero(~a->low | (a->high ^ INT64_MAX));
    uint64_t words[2] = {a->low & ~is_p, a->high & ~is_p};
    words_to_le(bytes, 16, words);
}

#endif
