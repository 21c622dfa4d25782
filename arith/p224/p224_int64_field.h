/* Arithmetic modulo p = 2^224 - 2^96 + 1 on four 64-bit words, in Montgomery form with R = 2^256.
 *
 * The 32 spare bits mean that a product needs no final subtraction. Every function takes elements
 * of at most 64p, and states what it leaves. Results may overlap arguments. */
#ifndef P224_INT64_FIELD_H
#define P224_INT64_FIELD_H

#include <string.h>

#include "ct.h"
#include "curve_nistp224.h"
#include "divsteps.h"
#include "verify.h"

typedef unsigned __int128 uint128;

typedef struct {
    uint64_t v[4];
} fe;

static const fe fe_p = {CURVE_P}, fe_r_squared = {CURVE_R2};
static const fe fe_64p = {{64, 0xffffffc000000000, UINT64_MAX, 0x3fffffffff}};

/* r = a + (b & mask), modulo 2^256. */
static inline void words_add_masked(fe *r, const fe *a, const fe *b, uint64_t mask) {
    uint128 sum = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        sum = (sum >> 64) + a->v[i] + (b->v[i] & mask);
        r->v[i] = (uint64_t)sum;
    }
}

/* r = a - b, modulo 2^256, for a and b below 2^255. Returns a mask that is set if a < b. */
static inline uint64_t words_sub(fe *r, const fe *a, const fe *b) {
    __int128 sum = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        sum = (sum >> 64) + a->v[i] - b->v[i];
        r->v[i] = (uint64_t)sum;
    }
    return ct_mask(r->v[3] >> 63);
}

#define VERIFY_ELEMENT(a) VERIFY_CHECK((a)->v[3] >> 63 == 0 && !words_sub(&(fe){{0}}, &fe_64p, a))

/* The plain sum, which the caller keeps within 64p. */
static inline void fe_add(fe *r, const fe *a, const fe *b) {
    words_add_masked(r, a, b, UINT64_MAX);
    VERIFY_ELEMENT(r);
}

/* Leaves at most 64p. */
static inline void fe_sub(fe *r, const fe *a, const fe *b) {
    VERIFY_ELEMENT(a);
    VERIFY_ELEMENT(b);
    uint64_t negative = words_sub(r, a, b);
    words_add_masked(r, r, &fe_64p, negative);
}

/* Leaves at most (a + p)/2. */
static inline void fe_half(fe *r, const fe *a) {
    VERIFY_ELEMENT(a);
    words_add_masked(r, a, &fe_p, ct_mask(a->v[0] & 1));
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        r->v[i] = r->v[i] >> 1 | (i < 3 ? r->v[i + 1] << 63 : 0);
}

/* r = (t - qp)/R + lift p, for t < 2^466: between lift - 1 and lift + 1.001 times p.
 *
 * As p = 1 modulo 2^96, the words of the quotient q are those of the running sum, and with
 * s = q 2^32 the rest of qp is s 2^192 - s 2^64. The low word of s would be taken from q's top
 * word; it is not, so no borrow delays that word. Instead the top word is signed, -R < q < R, and
 * the correction goes to s4 along with the lift. */
static inline void fe_reduce(fe *r, const uint64_t t[8], int64_t lift) {
    uint64_t s[4], q = t[0];
    __int128 sum = 0;
    s[0] = q << 32;
#pragma GCC unroll 3
    for (int i = 1; i < 4; i++) {
        sum = (sum >> 64) + t[i] + s[i - 1];
        s[i] = q >> 32 | (uint64_t)sum << 32;
        q = (uint64_t)sum;
    }
    int64_t s4 = (int64_t)(q >> 32) - (uint32_t)t[0] - (lift << 32);
    sum = (sum >> 64) + t[4] + s[3] - s[1] + lift;
    r->v[0] = (uint64_t)sum;
    sum = (sum >> 64) + t[5] + s4 - s[2];
    r->v[1] = (uint64_t)sum;
    sum = (sum >> 64) + t[6] - s[3];
    r->v[2] = (uint64_t)sum;
    r->v[3] = (uint64_t)(sum >> 64) + t[7] - (uint64_t)s4;
}

#if defined(__x86_64__) && defined(__BMI2__) && defined(__ADX__)
#define P224_MULX
void CRYPTO_SHARED_NAMESPACE(p224_mul)(fe *r, const fe *a, const fe *b);
void CRYPTO_SHARED_NAMESPACE(p224_square_run)(fe *r, const fe *a, int count);
#define mul_kernel CRYPTO_SHARED_NAMESPACE(p224_mul)
#define square_run_kernel CRYPTO_SHARED_NAMESPACE(p224_square_run)
#else

/* t[i + from ... i + 4] += a[i] b[from ... 3], where t[i + 4] is not yet set. */
static inline __attribute__((always_inline)) void add_row(uint64_t t[8], const fe *a, int i,
                                                          const fe *b, int from) {
    uint128 sum = 0;
#pragma GCC unroll 4
    for (int j = from; j < 4; j++) {
        sum = (uint128)a->v[i] * b->v[j] + t[i + j] + (uint64_t)(sum >> 64);
        t[i + j] = (uint64_t)sum;
    }
    t[i + 4] = (uint64_t)(sum >> 64);
}

static __attribute__((noinline)) void mul_kernel(fe *r, const fe *a, const fe *b) {
    uint64_t t[8] = {0};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        add_row(t, a, i, b, 0);
    fe_reduce(r, t, 1);
}

static __attribute__((noinline)) void square_run_kernel(fe *r, const fe *a, int count) {
    for (; count > 0; count--, a = r) {
        uint64_t cross[8] = {0}, t[8];
        uint128 sum = 0;
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            add_row(cross, a, i, a, i + 1);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            uint128 diagonal = (uint128)a->v[i / 2] * a->v[i / 2];
            uint64_t twice = i ? cross[i] << 1 | cross[i - 1] >> 63 : 0;
            sum = (sum >> 64) + twice + (uint64_t)(diagonal >> (64 * (i % 2)));
            t[i] = (uint64_t)sum;
        }
        fe_reduce(r, t, 2);
    }
}
#endif

/* Leaves at most 2.001p. */
static inline void fe_mul(fe *r, const fe *a, const fe *b) {
    VERIFY_ELEMENT(a);
    VERIFY_ELEMENT(b);
    mul_kernel(r, a, b);
}

/* r = a^(2^count), for count >= 1. Leaves at most 3.001p. */
static inline void fe_square_run(fe *r, const fe *a, int count) {
    VERIFY_ELEMENT(a);
    square_run_kernel(r, a, count);
}

static inline void fe_square(fe *r, const fe *a) {
    fe_square_run(r, a, 1);
}

/* The least residue, still in Montgomery form. */
static inline void fe_store(uint64_t words[4], const fe *a) {
    VERIFY_ELEMENT(a);
    /* a - (top + 1)p lies in [-p, p). */
    uint64_t times = (a->v[3] >> 32) + 1;
    fe r, multiple = {{times, 0 - (times << 32), UINT64_MAX, (times << 32) - 1}};
    uint64_t negative = words_sub(&r, a, &multiple);
    words_add_masked(&r, &r, &fe_p, negative);
    memcpy(words, r.v, sizeof r.v);
}

static inline void fe_load(fe *r, const uint64_t words[4]) {
    memcpy(r->v, words, sizeof r->v);
}

static inline void fe_from_words(fe *r, const uint64_t words[4]) {
    fe_load(r, words);
    fe_mul(r, r, &fe_r_squared);
}

static inline void fe_to_words(uint64_t words[4], const fe *a) {
    fe plain = {{1}};
    fe_mul(&plain, &plain, a);
    fe_store(words, &plain);
}

/* Leaves less than p, and 0 for 0. */
static __attribute__((noinline, unused)) void fe_invert(fe *r, const fe *a) {
    fe_store(r->v, a);
    divsteps_divide(r->v, fe_r_squared.v, r->v, fe_p.v, CURVE_P_BITS);
}

#endif
