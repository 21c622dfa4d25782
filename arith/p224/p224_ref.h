/* Bernstein's P-224 over the GMP reference. */
#ifndef P224_REF_H
#define P224_REF_H

#include <gmp.h>

/* k = 2^224 + 2^216 (e0 - 136) + ... + 2^0 (e27 - 136) */
static void p224_scalar(mpz_t k, const unsigned char *e) {
    mpz_set_ui(k, 1);
    for (int i = 0; i < 28; i++) {
        mpz_mul_ui(k, k, 256);
        mpz_add_ui(k, k, e[i]);
        mpz_sub_ui(k, k, 136);
    }
}

#define DH_LITTLE_ENDIAN
#define DH_SCALAR p224_scalar
#include "curve_nistp224.h"
#include "weierstrass_ref.h"

#endif
