/* The two API functions, over a kummer_multiply. Neither can fail. Include it last. */
#ifndef KUMMER_API_H
#define KUMMER_API_H

#include "bytes.h"
#include "crypto_dh.h"
#include "kummer_surface.h"
#include "randombytes.h"

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    unsigned char base[CRYPTO_PUBLICKEYBYTES];
    words_to_le(base, sizeof base, kummer_base);
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    kummer_multiply(pk, base, sk);
    return 0;
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    kummer_multiply(out, pk, sk);
    return 0;
}

#endif
