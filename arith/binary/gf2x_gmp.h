/* Reference arithmetic in GF(2)[u] / (f) on GMP integers: bit i is the coefficient of u^i.
 * Variable-time. Outputs may be inputs. */
#ifndef GF2X_GMP_H
#define GF2X_GMP_H

#include <gmp.h>

static inline long gf2x_degree(const mpz_t a) {
    return mpz_sgn(a) ? (long)mpz_sizeinbase(a, 2) - 1 : -1;
}

/* sum += a * b without reduction, one term of b at a time. sum must not be a or b. */
static inline void gf2x_add_product(mpz_t sum, const mpz_t a, const mpz_t b) {
    mpz_t shifted;
    mpz_init(shifted);
    for (mp_bitcnt_t i = mpz_scan1(b, 0); i != ~(mp_bitcnt_t)0; i = mpz_scan1(b, i + 1)) {
        mpz_mul_2exp(shifted, a, i);
        mpz_xor(sum, sum, shifted);
    }
    mpz_clear(shifted);
}

/* Subtracts (a div u^deg f) * f until nothing is left above the degree. */
static inline void gf2x_reduce(mpz_t a, const mpz_t f) {
    mpz_t excess;
    mpz_init(excess);
    while (gf2x_degree(a) >= gf2x_degree(f)) {
        mpz_tdiv_q_2exp(excess, a, gf2x_degree(f));
        gf2x_add_product(a, excess, f);
    }
    mpz_clear(excess);
}

static inline void gf2x_mul(mpz_t out, const mpz_t a, const mpz_t b, const mpz_t f) {
    mpz_t product;
    mpz_init(product);
    gf2x_add_product(product, a, b);
    gf2x_reduce(product, f);
    mpz_swap(out, product);
    mpz_clear(product);
}

/* out = a / b by Euclid's algorithm. b must be nonzero, and f irreducible. */
static inline void gf2x_divide(mpz_t out, const mpz_t a, const mpz_t b, const mpz_t f) {
    /* Throughout, g * b = r * a and h * b = s * a modulo f. */
    mpz_t r, s, g, h, shifted;
    mpz_inits(h, shifted, NULL);
    mpz_init_set(r, b);
    mpz_init_set(s, f);
    mpz_init_set(g, a);
    for (long r_degree, s_degree = gf2x_degree(s); (r_degree = gf2x_degree(r)) > 0;) {
        long gap = r_degree - s_degree;
        if (gap < 0) {
            mpz_swap(r, s);
            mpz_swap(g, h);
            s_degree = r_degree;
            gap = -gap;
        }
        mpz_mul_2exp(shifted, s, gap);
        mpz_xor(r, r, shifted);
        mpz_mul_2exp(shifted, h, gap);
        mpz_xor(g, g, shifted);
    }
    gf2x_reduce(g, f);
    mpz_swap(out, g);
    mpz_clears(r, s, g, h, shifted, NULL);
}

#endif
