#ifndef CRYPTO_DECLASSIFY_H
#define CRYPTO_DECLASSIFY_H

#ifdef __cplusplus
extern "C" {
#endif

/* Tells the constant-time check that these bytes, though derived from a secret, are public. */
void crypto_declassify(void *bytes, unsigned long long length);

#ifdef __cplusplus
}
#endif

#endif
