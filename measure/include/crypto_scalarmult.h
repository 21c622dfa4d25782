#ifndef CRYPTO_SCALARMULT_H
#define CRYPTO_SCALARMULT_H

#include "api.h"

#define crypto_scalarmult_BYTES CRYPTO_BYTES
#define crypto_scalarmult_SCALARBYTES CRYPTO_SCALARBYTES

#ifdef __cplusplus
extern "C" {
#endif

int crypto_scalarmult_base(unsigned char *out, const unsigned char *scalar);
int crypto_scalarmult(unsigned char *out, const unsigned char *scalar, const unsigned char *point);

#ifdef __cplusplus
}
#endif

#endif
