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

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 8")

typedef unsigned __int128 uint128;

typedef struct {
    uint64_t v[4];
} fe;

static const fe fe_p = {CURVE_P}, fe_r_squared = {CURVE_R2};
static const fe fe_64p = {{64, 0xffffffc000000000, UINT64_MAX, 0x3fffffffff}};

/* a + b + carry, and a - b - borrow. On x86-64, only the intrinsics get GCC to use the flag. */
static inline uint64_t add_carry(unsigned char *carry, uint64_t a, uint64_t b) {
#ifdef __x86_64__
    unsigned long long sum;
    *carry = _addcarry_u64(*carry, a, b, &sum);
#else
    uint128 sum = (uint128)a + b + *carry;
    *carry = (unsigned char)(sum >> 64);
#endif
    return (uint64_t)sum;
}

static inline uint64_t sub_borrow(unsigned char *borrow, uint64_t a, uint64_t b) {
#ifdef __x86_64__
    unsigned long long difference;
    *borrow = _subborrow_u64(*borrow, a, b, &difference);
#else
    uint128 difference = (uint128)a - b - *borrow;
    *borrow = difference >> 64 & 1;
#endif
    return (uint64_t)difference;
}

/* r = a + b, modulo 2^256, with a carry into the lowest word. */
INLINE void words_add(uint64_t *r, const uint64_t *a, const uint64_t *b, unsigned char carry) {
    UNROLL for (int i = 0; i < 4; i++) r[i] = add_carry(&carry, a[i], b[i]);
}

/* r = a + (b & mask), modulo 2^256. */
INLINE void words_add_masked(fe *r, const fe *a, const fe *b, uint64_t mask) {
    uint64_t masked[4];
    UNROLL for (int i = 0; i < 4; i++) masked[i] = ct_barrier(b->v[i] & mask);
    words_add(r->v, a->v, masked, 0);
}

/* r = a - b, modulo 2^256. Returns a mask that is set if a < b. */
INLINE uint64_t words_sub(fe *r, const fe *a, const fe *b) {
    unsigned char borrow = 0;
    UNROLL for (int i = 0; i < 4; i++) r->v[i] = sub_borrow(&borrow, a->v[i], b->v[i]);
    return ct_mask(borrow);
}

#define VERIFY_ELEMENT(a) VERIFY_CHECK(!words_sub(&(fe){{0}}, &fe_64p, a))

/* The plain sum, which the caller keeps within 64p. */
static inline void fe_add(fe *r, const fe *a, const fe *b) {
    words_add(r->v, a->v, b->v, 0);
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
    UNROLL for (int i = 0; i < 4; i++) r->v[i] = r->v[i] >> 1 | (i < 3 ? r->v[i + 1] << 63 : 0);
}

/* r = (u - qp)/R + lift p, given t = u + lift R with u < 2^466. That lies between lift - 1 and
 * lift + 1.001 times p.
 *
 * As p = 1 modulo 2^96, the words of the quotient q are those of the running sum, and with
 * s = q 2^32 the rest of qp is s 2^192 - s 2^64. The low word of s would be taken from q's top
 * word; it is not, so no borrow delays that word. Instead the top word is signed, -R < q < R, and
 * the correction goes to s4 along with the lift. */
INLINE void fe_reduce(fe *r, const uint64_t t[8], uint64_t lift) {
    unsigned char carry = 0;
    uint64_t q1 = add_carry(&carry, t[1], t[0] << 32), s1 = t[0] >> 32 | t[1] << 32;
    uint64_t q2 = add_carry(&carry, t[2], s1), s2 = q1 >> 32 | q2 << 32;
    uint64_t q3 = add_carry(&carry, t[3], s2), s3 = q2 >> 32 | q3 << 32;
    uint64_t s4 = (q3 >> 32) - (uint32_t)t[0] - (lift << 32); /* negative */
    fe sum;
    words_add(sum.v, t + 4, (const uint64_t[4]){s3, s4, UINT64_MAX, UINT64_MAX}, carry);
    words_sub(r, &sum, &(const fe){{s1, s2, s3, s4}});
}

#if defined(__x86_64__) && defined(__BMI2__) && defined(__ADX__)
#define P224_MULX
void CRYPTO_SHARED_NAMESPACE(p224_mul)(fe *r, const fe *a, const fe *b);
void CRYPTO_SHARED_NAMESPACE(p224_square_run)(fe *r, const fe *a, int count);
#define mul_kernel CRYPTO_SHARED_NAMESPACE(p224_mul)
#define square_run_kernel CRYPTO_SHARED_NAMESPACE(p224_square_run)
#else

/* t[i + from ... i + 4] += a[i] b[from ... 3], which must not carry out of t[i + 4]. */
INLINE void add_row(uint64_t t[8], const fe *a, int i, const fe *b, int from) {
    uint64_t low[4], high[4];
    unsigned char carry = 0;
    UNROLL for (int j = 0; j < 4; j++) {
        uint128 product = j >= from ? (uint128)a->v[i] * b->v[j] : 0;
        low[j] = (uint64_t)product;
        high[j] = (uint64_t)(product >> 64);
    }
    UNROLL for (int j = 1; j < 4; j++) {
        if (j > from)
            low[j] = add_carry(&carry, low[j], high[j - 1]);
    }
    uint64_t top = add_carry(&carry, high[3], t[i + 4]);
    carry = 0;
    UNROLL for (int j = 0; j < 4; j++) {
        if (j >= from)
            t[i + j] = i ? add_carry(&carry, t[i + j], low[j]) : low[j];
    }
    t[i + 4] = i ? add_carry(&carry, top, 0) : top;
}

static __attribute__((noinline)) void mul_kernel(fe *r, const fe *a, const fe *b) {
    uint64_t t[8] = {[4] = 1};
    UNROLL for (int i = 0; i < 4; i++) add_row(t, a, i, b, 0);
    fe_reduce(r, t, 1);
}

static __attribute__((noinline)) void square_run_kernel(fe *r, const fe *a, int count) {
    for (; count > 0; count--, a = r) {
        uint64_t t[8] = {[4] = 1}, diagonal[8]; /* doubled, this is the lift */
        unsigned char carry = 0;
        UNROLL for (int i = 0; i < 3; i++) add_row(t, a, i, a, i + 1);
        UNROLL for (int i = 1; i < 7; i++) t[i] = add_carry(&carry, t[i], t[i]);
        UNROLL for (int i = 0; i < 8; i++) {
            diagonal[i] = (uint64_t)((uint128)a->v[i / 2] * a->v[i / 2] >> (i % 2 * 64));
        }
        carry = 0;
        UNROLL for (int i = 0; i < 8; i++) t[i] = add_carry(&carry, t[i], diagonal[i]);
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
