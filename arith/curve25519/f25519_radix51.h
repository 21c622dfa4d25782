/* Arithmetic modulo 2^255 - 19 on five limbs of 51 bits, in portable C.
 * Tight limbs are below 2^51 + 2^18, and loose limbs below 2^54.
 */
#ifndef F25519_RADIX51_H
#define F25519_RADIX51_H

#include "bytes.h"
#include "ct.h"
#include "f25519_divide.h"
#include "verify.h"

typedef struct {
    uint64_t limb[5];
} fe;

#define FE_MASK (((uint64_t)1 << 51) - 1)
#define FE_TIGHT (((uint64_t)1 << 51) + (1 << 18))
#define FE_LOOSE ((uint64_t)1 << 54)

static inline void fe_verify(const fe *a, uint64_t bound) {
    (void)a, (void)bound;
    for (int i = 0; i < 5; i++)
        VERIFY_CHECK(a->limb[i] < bound);
}

static inline void fe_set_small(fe *r, uint32_t n) {
    *r = (fe){{n}};
}

static inline void fe_swap(fe *a, fe *b, uint64_t mask) {
    ct_swap(a->limb, b->limb, 5, mask);
}

/* Takes tight, leaves loose. */
static inline void fe_add(fe *r, const fe *a, const fe *b) {
    fe_verify(a, FE_TIGHT), fe_verify(b, FE_TIGHT);
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
        r->limb[i] = a->limb[i] + b->limb[i];
}

/* Takes tight, leaves loose. Adding 2p keeps each limb positive. */
static inline void fe_sub(fe *r, const fe *a, const fe *b) {
    fe_verify(a, FE_TIGHT), fe_verify(b, FE_TIGHT);
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
        r->limb[i] = a->limb[i] + 2 * (i ? FE_MASK : FE_MASK - 18) - b->limb[i];
}

static inline unsigned __int128 fe_product(uint64_t a, uint64_t b) {
    return (unsigned __int128)a * b;
}

/* Takes columns below 77 * 2^108, the last below 5 * 2^108, and leaves tight. Two rounds of
 * independent carries are quicker than one chain. */
static inline __attribute__((always_inline)) void fe_carry(fe *r, const unsigned __int128 c[5]) {
    uint64_t t[5]; /* below 95 * 2^57 + 2^51 < 2^64 */
    t[0] = ((uint64_t)c[0] & FE_MASK) + 19 * (uint64_t)(c[4] >> 51);
#pragma GCC unroll 4
    for (int i = 1; i < 5; i++)
        t[i] = ((uint64_t)c[i] & FE_MASK) + (uint64_t)(c[i - 1] >> 51);
    r->limb[0] = (t[0] & FE_MASK) + 19 * (t[4] >> 51);
#pragma GCC unroll 4
    for (int i = 1; i < 5; i++)
        r->limb[i] = (t[i] & FE_MASK) + (t[i - 1] >> 51);
    fe_verify(r, FE_TIGHT);
}

/* Takes loose, leaves tight. 2^255 = 19 folds the upper columns onto the lower. */
static inline void fe_mul(fe *r, const fe *a, const fe *b) {
    fe_verify(a, FE_LOOSE), fe_verify(b, FE_LOOSE);
    unsigned __int128 c[5] = {0};
#pragma GCC unroll 5
    for (int k = 0; k < 5; k++)
#pragma GCC unroll 5
        for (int i = 0; i < 5; i++)
            c[k] += fe_product(a->limb[i], i <= k ? b->limb[k - i] : 19 * b->limb[k + 5 - i]);
    fe_carry(r, c);
}

/* Takes loose, leaves tight. */
static inline void fe_square(fe *r, const fe *a) {
    fe_verify(a, FE_LOOSE);
    const uint64_t *x = a->limb;
    const unsigned __int128 c[5] = {
        fe_product(x[0], x[0]) + fe_product(2 * x[1], 19 * x[4]) + fe_product(2 * x[2], 19 * x[3]),
        fe_product(2 * x[0], x[1]) + fe_product(2 * x[2], 19 * x[4]) + fe_product(x[3], 19 * x[3]),
        fe_product(2 * x[0], x[2]) + fe_product(x[1], x[1]) + fe_product(2 * x[3], 19 * x[4]),
        fe_product(2 * x[0], x[3]) + fe_product(2 * x[1], x[2]) + fe_product(x[4], 19 * x[4]),
        fe_product(2 * x[0], x[4]) + fe_product(2 * x[1], x[3]) + fe_product(x[2], x[2]),
    };
    fe_carry(r, c);
}

/* Takes loose and n < 2^17, leaves tight. */
static inline void fe_mul_small(fe *r, const fe *a, uint32_t n) {
    fe_verify(a, FE_LOOSE);
    unsigned __int128 c[5];
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
        c[i] = fe_product(a->limb[i], n);
    fe_carry(r, c);
}

/* Drops bit 255, and leaves tight. */
static inline void fe_from_words(fe *r, const uint64_t w[4]) {
    r->limb[0] = w[0] & FE_MASK;
    for (int i = 1; i < 4; i++)
        r->limb[i] = (w[i - 1] >> (64 - 13 * i) | w[i] << (13 * i)) & FE_MASK;
    r->limb[4] = (w[3] >> 12) & FE_MASK;
}

/* Takes tight, and leaves the same number, which is below 2^256. */
static inline void fe_to_words(uint64_t w[4], const fe *a) {
    fe_verify(a, FE_TIGHT);
    unsigned __int128 sum = a->limb[0];
    for (int i = 0; i < 4; i++) {
        sum += (unsigned __int128)a->limb[i + 1] << (51 - 13 * i);
        w[i] = (uint64_t)sum;
        sum >>= 64;
    }
}

static inline void fe_from_bytes(fe *r, const unsigned char *bytes) {
    uint64_t w[4];
    words_from_le(w, 4, bytes, 32);
    fe_from_words(r, w);
}

static inline void fe_to_bytes(unsigned char *bytes, const fe *a) {
    uint64_t w[4];
    fe_to_words(w, a);
    f25519_reduce(w);
    words_to_le(bytes, 32, w);
}

/* Takes and leaves tight. */
static inline void fe_divide(fe *r, const fe *a, const fe *b) {
    uint64_t top[4], bottom[4];
    fe_to_words(top, a);
    fe_to_words(bottom, b);
    f25519_divide(top, bottom);
    fe_from_words(r, top);
}

#endif
