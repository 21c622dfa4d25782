/* Presents a crypto_scalarmult implementation as Diffie-Hellman. It is staged beside its sources.
 */
#include <string.h>

#include "crypto_declassify.h"
#include "crypto_dh.h"
#include "crypto_scalarmult.h"
#include "randombytes.h"

static int finish(int status, unsigned char *out) {
    crypto_declassify(&status, sizeof status);
    if (status != 0)
        memset(out, 0, crypto_scalarmult_BYTES);
    return status;
}

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, crypto_scalarmult_SCALARBYTES);
    return finish(crypto_scalarmult_base(pk, sk), pk);
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    return finish(crypto_scalarmult(out, sk, pk), out);
}
