/* Constant-time division modulo any odd number, by Bernstein and Yang's divsteps.
 *
 * A divstep maps (delta, f, g), with f odd, to
 *     (1 - delta, g, (g - f) / 2)            if delta > 0 and g is odd,
 *     (1 + delta, f, (g + (g mod 2) f) / 2)  otherwise.
 * From delta = 1/2 and 0 <= g <= f <= 2^b, any n steps with 4096 n >= 9437 b + 1 leave g = 0 and
 * f = +-gcd. Bernstein and Harrison proved that bound in HOL Light (github.com/jrh13/hol-light,
 * Divstep/). It gives
 *
 *     b   127  160  192  224  255  256  384   448   512   521
 *     n   293  369  443  517  588  590  885  1033  1180  1201
 *
 * Steps run on single words, 20 at a time; each 60 are then applied to the whole numbers.
 * Give a constant modulus and size where possible: the compiler folds them in.
 *
 * The steps are those of Bernstein and Yang, "Fast constant-time gcd computation and modular
 * inversion". The half-integer delta, the signed limbs and the update of d and e follow
 * libsecp256k1 (doc/safegcd_implementation.md); the matrix in one word follows s2n-bignum.
 */
#ifndef DIVSTEPS_H
#define DIVSTEPS_H

#include "ct.h"
#include "verify.h"

#define DIVSTEPS_MAX_BITS 600
#define DIVSTEPS_MAX_LIMBS (DIVSTEPS_MAX_BITS / 60)
#define DIVSTEPS_LIMB_MASK (((int64_t)1 << 60) - 1)

/* n steps take (f, g) to (u f + v g, q f + r g) / 2^n. Entries lie in (-2^n, 2^n], and the
 * absolute values in a row sum to at most 2^n. */
typedef struct {
    int64_t u, v, q, r;
} divsteps_matrix;

/* 20 steps on words that stay below 2^62 in size. zeta is -delta - 1/2, so negative if delta > 0.
 * This is the portable twin of divsteps_run. */
static inline void divsteps_run_c(int64_t *zeta, int64_t *f, int64_t *g) {
    int64_t z = *zeta, a = *f, b = *g;
#pragma GCC unroll 20
    for (int i = 0; i < 20; i++) {
        int64_t positive = (int64_t)ct_barrier((uint64_t)(z >> 63));
        int64_t odd = (int64_t)ct_barrier(0 - ((uint64_t)b & 1));
        int64_t swap = positive & odd;
        int64_t sum = b - ((a ^ ~positive) & odd); /* g - f, g + f + 1 or g */
        a += sum & swap;
        b = sum >> 1;
        z = (z ^ swap) - 1;
    }
    *zeta = z, *f = a, *g = b;
}

#if defined(__x86_64__) && defined(__BMI2__)
/* One step on the complements of f and g, which turns the subtraction into an addition. g arrives
 * in `from` and leaves in `to`, not yet halved, so that its parity is known a cycle sooner. */
#define DIVSTEPS_STEP(from, to)                                                                    \
    "sarx %[top], %[z], %[positive]\n"                                                             \
    "sarx %[one], " from ", %[g]\n"                                                                \
    "mov %[f], " to "\n"                                                                           \
    "xor %[positive], " to "\n"                                                                    \
    "add %[g], " to "\n"                                                                           \
    "mov $-2, %[mirror]\n"                                                                         \
    "sub %[z], %[mirror]\n"                                                                        \
    "dec %[z]\n"                                                                                   \
    "andn %[two], " from ", " from "\n"                                                            \
    "cmovz %[g], " to "\n"                                                                         \
    "test %[positive], " from "\n"                                                                 \
    "cmovnz %[mirror], %[z]\n"                                                                     \
    "cmovnz %[g], %[f]\n"

static inline void divsteps_run(int64_t *zeta, int64_t *f, int64_t *g) {
    int64_t a = ~*f, b = ~*g * 2, other, half, positive, mirror;
    __asm__(".rept 10\n" DIVSTEPS_STEP("%[b]", "%[c]") DIVSTEPS_STEP("%[c]", "%[b]") ".endr"
            : [z] "+&r"(*zeta), [f] "+&r"(a), [b] "+&r"(b), [c] "=&r"(other), [g] "=&r"(half),
              [positive] "=&r"(positive), [mirror] "=&r"(mirror)
            : [one] "r"((int64_t)1), [two] "r"((int64_t)2), [top] "r"((int64_t)63)
            : "cc");
    *f = ~a, *g = ~(b >> 1);
}
#else
#define divsteps_run divsteps_run_c
#endif

/* The matrix of 20 steps, which depends on only the low 20 bits of f and g. Each row rides in the
 * same word as its number, as number - 2^21 u - 2^42 v at the end: three signed 21-bit fields.
 * The packing, with its offsets 2^41 and 2^62, is that of s2n-bignum's word_divstep59. */
static inline divsteps_matrix divsteps_20(int64_t *zeta, uint64_t f, uint64_t g) {
    int64_t a = (int64_t)(f & 0xfffff) - ((int64_t)1 << 41);
    int64_t b = (int64_t)(g & 0xfffff) - ((int64_t)1 << 62);
    divsteps_run(zeta, &a, &b);
    const int64_t round = ((int64_t)1 << 20) + ((int64_t)1 << 41), half = 1 << 20;
    a += round, b += round;
    return (divsteps_matrix){half - ((a >> 21) & 0x1fffff), -(a >> 42),
                             half - ((b >> 21) & 0x1fffff), -(b >> 42)};
}

/* The matrix of 20 * batches steps, for 1 to 3 batches, scaled as if there had been 60. */
static inline divsteps_matrix divsteps_60(int64_t *zeta, uint64_t f, uint64_t g, int batches) {
    divsteps_matrix t = {1, 0, 0, 1};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        divsteps_matrix s = {1 << 20, 0, 0, 1 << 20};
        if (i < batches)
            s = divsteps_20(zeta, f, g);
        uint64_t next_f = ((uint64_t)s.u * f + (uint64_t)s.v * g) >> 20;
        g = ((uint64_t)s.q * f + (uint64_t)s.r * g) >> 20;
        f = next_f;
        t = (divsteps_matrix){s.u * t.u + s.v * t.q, s.u * t.v + s.v * t.r, s.q * t.u + s.r * t.q,
                              s.q * t.v + s.r * t.r};
    }
    return t;
}

/* Whole numbers have limbs in [0, 2^60), except the top one, which is signed. */
static inline void divsteps_from_words(int64_t *limbs, const uint64_t *words, int bits) {
#pragma GCC unroll 10
    for (int at = 0; at < bits; at += 60) {
        uint64_t limb = words[at / 64] >> (at % 64);
        if (at % 64 > 4 && (at / 64 + 1) * 64 < bits)
            limb |= words[at / 64 + 1] << (64 - at % 64);
        limbs[at / 60] = (int64_t)limb & DIVSTEPS_LIMB_MASK;
    }
}

static inline void divsteps_to_words(uint64_t *words, const int64_t *limbs, int bits) {
#pragma GCC unroll 10
    for (int at = 0; at < bits; at += 64) {
        uint64_t word = (uint64_t)limbs[at / 60] >> (at % 60);
        if ((at / 60 + 1) * 60 < bits)
            word |= (uint64_t)limbs[at / 60 + 1] << (60 - at % 60);
        words[at / 64] = word;
    }
}

/* The barriers stop compilers from widening operands early and multiplying 128 bits by 128. */
static inline __int128 divsteps_product(int64_t a, int64_t b) {
    return (__int128)(int64_t)ct_barrier((uint64_t)a) * (int64_t)ct_barrier((uint64_t)b);
}

/* (a, b) = (u a + v b + ka m, q a + r b + kb m) / 2^60, which must be exact. m may be null. */
static inline __attribute__((always_inline)) void divsteps_apply(int64_t *a, int64_t *b,
                                                                 divsteps_matrix t, int64_t ka,
                                                                 int64_t kb, const int64_t *m,
                                                                 int limbs) {
    __int128 x = 0, y = 0;
#pragma GCC unroll 10
    for (int i = 0; i < limbs; i++) {
        x += divsteps_product(t.u, a[i]) + divsteps_product(t.v, b[i]);
        y += divsteps_product(t.q, a[i]) + divsteps_product(t.r, b[i]);
        if (m && m[i]) {
            x += divsteps_product(ka, m[i]);
            y += divsteps_product(kb, m[i]);
        }
        VERIFY_CHECK(i > 0 || ((x | y) & DIVSTEPS_LIMB_MASK) == 0);
        if (i > 0) {
            a[i - 1] = (int64_t)x & DIVSTEPS_LIMB_MASK;
            b[i - 1] = (int64_t)y & DIVSTEPS_LIMB_MASK;
        }
        x >>= 60, y >>= 60;
    }
    a[limbs - 1] = (int64_t)x;
    b[limbs - 1] = (int64_t)y;
}

/* The k that makes u d + v e + k m a multiple of 2^60. It counts m once more for each negative
 * operand, so that with d and e in (-2m, m) the quotient lies there too.
 * This is libsecp256k1's method (doc/safegcd_implementation.md, section 4). */
static inline int64_t divsteps_multiple(int64_t u, int64_t v, const int64_t *d, const int64_t *e,
                                        uint64_t m_inverse, int limbs) {
    uint64_t k = ((uint64_t)u & ct_mask((uint64_t)d[limbs - 1] >> 63)) +
                 ((uint64_t)v & ct_mask((uint64_t)e[limbs - 1] >> 63));
    uint64_t low = (uint64_t)u * (uint64_t)d[0] + (uint64_t)v * (uint64_t)e[0];
    return (int64_t)(k - ((low * m_inverse + k) & DIVSTEPS_LIMB_MASK));
}

/* d = d + m if d is negative; then d = -d where the mask is set.
 * This last correction is libsecp256k1's too. */
static inline void divsteps_lift(int64_t *d, const int64_t *m, int64_t negate, int limbs) {
    int64_t negative = (int64_t)ct_mask((uint64_t)d[limbs - 1] >> 63), carry = 0;
    for (int i = 0; i < limbs; i++) {
        carry += ((d[i] + (m[i] & negative)) ^ negate) - negate;
        d[i] = i + 1 < limbs ? carry & DIVSTEPS_LIMB_MASK : carry;
        carry >>= 60;
    }
}

/* out = top / bottom, fully reduced, and 0 if bottom is 0. Any other bottom must be coprime to the
 * modulus, which is odd and below 2^bits, with 2 <= bits <= DIVSTEPS_MAX_BITS. top and bottom are
 * below the modulus. All have ceil(bits / 64) words, and out may be top or bottom.
 * To invert a Montgomery residue, let top be R^2. */
static inline void divsteps_divide(uint64_t *out, const uint64_t *top, const uint64_t *bottom,
                                   const uint64_t *modulus, int bits) {
    VERIFY_CHECK(bits >= 2 && bits <= DIVSTEPS_MAX_BITS && (modulus[0] & 1));
    const int limbs = (bits + 59) / 60, steps = (9437 * bits + 4096) / 4096;
    int64_t m[DIVSTEPS_MAX_LIMBS] = {0}, f[DIVSTEPS_MAX_LIMBS] = {0}, g[DIVSTEPS_MAX_LIMBS] = {0};
    int64_t d[DIVSTEPS_MAX_LIMBS] = {0}, e[DIVSTEPS_MAX_LIMBS] = {0}, zeta = -1;
    divsteps_from_words(m, modulus, bits);
    /* The barrier keeps m, on which the code branches, out of any vector that holds secrets. */
    for (int i = 0; i < limbs; i++)
        f[i] = (int64_t)ct_barrier((uint64_t)m[i]);
    divsteps_from_words(g, bottom, bits);
    divsteps_from_words(e, top, bits);

    /* With signed limbs, most of a special prime's are zero and cost nothing. */
#pragma GCC unroll 10
    for (int i = 0; i + 1 < limbs; i++) {
        int64_t carry = (m[i] + ((int64_t)1 << 59)) >> 60;
        m[i] -= carry << 60;
        m[i + 1] += carry;
    }

    /* Newton's iteration modulo 2^64: right to 3 bits at the start, and doubling. */
    uint64_t m_inverse = modulus[0];
    for (int i = 0; i < 5; i++)
        m_inverse *= 2 - modulus[0] * m_inverse;

    /* Throughout, d * bottom = f * top and e * bottom = g * top modulo m. */
    for (int batches = (steps + 19) / 20; batches > 0; batches -= 3) {
        divsteps_matrix t = divsteps_60(&zeta, (uint64_t)f[0], (uint64_t)g[0], batches);
        divsteps_apply(f, g, t, 0, 0, NULL, limbs);
        divsteps_apply(d, e, t, divsteps_multiple(t.u, t.v, d, e, m_inverse, limbs),
                       divsteps_multiple(t.q, t.r, d, e, m_inverse, limbs), m, limbs);
    }
    for (int i = 0; i < limbs; i++)
        VERIFY_CHECK(g[i] == 0);

    divsteps_lift(d, m, (int64_t)ct_mask((uint64_t)f[limbs - 1] >> 63), limbs);
    divsteps_lift(d, m, 0, limbs);
    divsteps_to_words(out, d, bits);
}

/* out = 1 / x, on the terms of divsteps_divide. */
static inline void divsteps_invert(uint64_t *out, const uint64_t *x, const uint64_t *modulus,
                                   int bits) {
    const uint64_t one[DIVSTEPS_MAX_LIMBS] = {1};
    divsteps_divide(out, one, x, modulus, bits);
}

#endif
