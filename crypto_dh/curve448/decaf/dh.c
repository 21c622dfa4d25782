#include <decaf/point_448.h>

#include "crypto_dh.h"
#include "randombytes.h"

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    decaf_x448_derive_public_key(pk, sk);
    return 0;
}

/* libdecaf fails only when the result is zero, and writes that result. */
int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    return decaf_x448(out, pk, sk) == DECAF_SUCCESS ? 0 : -1;
}
