/* The textbook group law of y^2 + xy = x^3 + ax^2 + b over GF(2)[u] / (f), on GMP integers. */
#ifndef BINARY_POINT_GMP_H
#define BINARY_POINT_GMP_H

#include "gf2x_gmp.h"

/* (x, y) += (qx, qy), which may be the same variables. Neither point is at infinity.
 * Returns 0, and changes nothing, if the sum is. */
static inline int binary_point_add(mpz_t x, mpz_t y, const mpz_t qx, const mpz_t qy, const mpz_t a,
                                   const mpz_t f) {
    int same_x = mpz_cmp(x, qx) == 0;
    /* The opposite of (x, y) is (x, x + y). */
    if (same_x && (mpz_cmp(y, qy) != 0 || mpz_sgn(x) == 0))
        return 0;

    mpz_t slope, x_sum, new_x;
    mpz_inits(slope, x_sum, new_x, NULL);
    mpz_xor(x_sum, x, qx);
    if (same_x) {
        gf2x_divide(slope, y, x, f);
        mpz_xor(slope, slope, x);
    } else {
        mpz_xor(slope, y, qy);
        gf2x_divide(slope, slope, x_sum, f);
    }
    /* x' = slope^2 + slope + x + qx + a */
    gf2x_mul(new_x, slope, slope, f);
    mpz_xor(new_x, new_x, slope);
    mpz_xor(new_x, new_x, x_sum);
    mpz_xor(new_x, new_x, a);
    /* y' = slope * (x + x') + x' + y */
    mpz_xor(x, x, new_x);
    gf2x_mul(slope, slope, x, f);
    mpz_xor(y, y, slope);
    mpz_xor(y, y, new_x);
    mpz_swap(x, new_x);
    mpz_clears(slope, x_sum, new_x, NULL);
    return 1;
}

#endif
