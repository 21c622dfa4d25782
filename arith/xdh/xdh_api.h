/* The two API functions, over an xdh_public and an xdh_shared that cannot fail. Include it last. */
#ifndef XDH_API_H
#define XDH_API_H

#include "crypto_dh.h"
#include "randombytes.h"

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    xdh_public(pk, sk);
    return 0;
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    xdh_shared(out, pk, sk);
    return 0;
}

#endif
