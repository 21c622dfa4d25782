#include <sodium/core.h>
#include <sodium/crypto_scalarmult_curve25519.h>
#include <string.h>

#include "crypto_dh.h"
#include "randombytes.h"

/* Until sodium_init has run, libsodium uses its portable code on every CPU. */
static int ready(void) {
    static int done;
    if (!done)
        done = sodium_init() >= 0;
    return done;
}

/* libsodium uses its output as scratch space, so results go through a buffer. */
static int finish(unsigned char *out, const unsigned char *result, int ok) {
    if (ok)
        memcpy(out, result, CRYPTO_BYTES);
    else
        memset(out, 0, CRYPTO_BYTES);
    return ok ? 0 : -1;
}

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    unsigned char result[CRYPTO_BYTES];
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    return finish(pk, result, ready() && crypto_scalarmult_curve25519_base(result, sk) == 0);
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    unsigned char result[CRYPTO_BYTES];
    return finish(out, result, ready() && crypto_scalarmult_curve25519(result, sk, pk) == 0);
}
