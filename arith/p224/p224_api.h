/* crypto_dh for nistp224 (api.h has 28-byte points) and nistp224xy (56), over any field with:
 *
 *   fe_add, fe_sub, fe_mul, fe_square, fe_invert;
 *   fe_from_words and fe_to_words, which is fully reduced;
 *   fe_sqrt_var, for nistp224;
 *   multiply(x, y, z, sk), from affine (x, y) to Jacobian (x, y, z), and multiply_base likewise. */
#ifndef P224_API_H
#define P224_API_H

#include "crypto_declassify.h"
#include "crypto_dh.h"
#include "p224_curve.h"
#include "p224_scalar.h"
#include "randombytes.h"

/* Returns whether the bytes were below p. */
static int coordinate_read_var(fe *r, const unsigned char bytes[28]) {
    uint64_t words[4];
    words_from_le(words, 4, bytes, 28);
    fe_from_words(r, words);
    for (int i = 3; i >= 0; i--) {
        if (words[i] != p224_p[i])
            return words[i] < p224_p[i];
    }
    return 0;
}

/* Returns whether the key names a point on the curve. Either root will do for nistp224, since
 * Q and -Q have multiples with the same x. */
static int point_read_var(fe *x, fe *y, const unsigned char *pk) {
    static const uint64_t three[4] = {3};
    uint64_t words[4];
    fe right, t;
    if (!coordinate_read_var(x, pk))
        return 0;
    fe_from_words(&t, three);
    fe_square(&right, x);
    fe_sub(&right, &right, &t);
    fe_mul(&right, &right, x);
    fe_from_words(&t, p224_b);
    fe_add(&right, &right, &t);
#if CRYPTO_PUBLICKEYBYTES == 28
    fe_sqrt_var(y, &right);
#else
    if (!coordinate_read_var(y, pk + 28))
        return 0;
#endif
    fe_square(&t, y);
    fe_sub(&t, &t, &right);
    fe_to_words(words, &t);
    return (words[0] | words[1] | words[2] | words[3]) == 0;
}

static void point_write(unsigned char *out, fe *x, fe *y, fe *z) {
    uint64_t words[4];
    fe zz;
    fe_invert(z, z);
    fe_square(&zz, z);
    fe_mul(x, x, &zz);
    fe_to_words(words, x);
    words_to_le(out, 28, words);
    if (CRYPTO_PUBLICKEYBYTES == 56) {
        fe_mul(y, y, z);
        fe_mul(y, y, &zz);
        fe_to_words(words, y);
        words_to_le(out + 28, 28, words);
    }
}

/* The order is prime, so only k = n gives the point at infinity. */
static int gives_infinity(const unsigned char *sk) {
    int infinity = (int)(scalar_is_near_order(sk, 0) & 1);
    crypto_declassify(&infinity, sizeof infinity);
    return infinity;
}

static int refuse(unsigned char *out) {
    memset(out, 0, CRYPTO_PUBLICKEYBYTES);
    return -1;
}

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    fe x, y, z;
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    if (gives_infinity(sk))
        return refuse(pk);
    multiply_base(&x, &y, &z, sk);
    point_write(pk, &x, &y, &z);
    return 0;
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    fe x, y, z;
    if (!point_read_var(&x, &y, pk) || gives_infinity(sk))
        return refuse(out);
    multiply(&x, &y, &z, sk);
    point_write(out, &x, &y, &z);
    return 0;
}

#endif
