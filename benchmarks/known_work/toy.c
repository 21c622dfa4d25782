/* A toy exchange whose cost is known. It has no security at all. */
#include "chain.h"
#include "crypto_dh.h"
#include "randombytes.h"

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    uint64_t public_key = 3 * load_slowly(sk);
    memcpy(pk, &public_key, sizeof public_key);
    return 0;
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    uint64_t peer;
    memcpy(&peer, pk, sizeof peer);
    uint64_t shared = peer * load_slowly(sk);
    memcpy(out, &shared, sizeof shared);
    return 0;
}
