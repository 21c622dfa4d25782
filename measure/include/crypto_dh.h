#ifndef CRYPTO_DH_H
#define CRYPTO_DH_H

#include "api.h"

#define crypto_dh_SECRETKEYBYTES CRYPTO_SECRETKEYBYTES
#define crypto_dh_PUBLICKEYBYTES CRYPTO_PUBLICKEYBYTES
#define crypto_dh_BYTES CRYPTO_BYTES

#ifdef __cplusplus
extern "C" {
#endif

/* Both return 0 on success. A refusal returns nonzero and zeroes the output. */
int crypto_dh_keypair(unsigned char *pk, unsigned char *sk);
int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk);

#ifdef __cplusplus
}
#endif

#endif
