/* An implementation with a known amount of work added to the end of its shared secret. */
#include "chain.h"
#include "crypto_dh.h"

#define crypto_dh original_dh
#include "original.h"
#undef crypto_dh

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    int status = original_dh(out, pk, sk);
    (void)load_slowly(out);
    return status;
}
