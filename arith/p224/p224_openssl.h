/* Bernstein's P-224 over OpenSSL's secp224r1. */
#ifndef P224_OPENSSL_H
#define P224_OPENSSL_H

#define DH_OPENSSL_NID NID_secp224r1
#define DH_BASE_X "0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a"
#define DH_BASE_Y "6c710ed3cf9d31232f8d919a47628cea14012b21252641ee50e0f2d0"
#define DH_LITTLE_ENDIAN
#define DH_SCALAR p224_scalar

struct bignum_st;
static int p224_scalar(struct bignum_st *k, const unsigned char *sk);
#include "openssl_ec.h"

/* k = the key + 2^224 - 0x88...88. OpenSSL reduces it when it has 225 bits. */
static int p224_scalar(BIGNUM *k, const unsigned char *sk) {
    unsigned char sum[29];
    unsigned carry = 1;
    for (int i = 27; i >= 0; i--) {
        carry += sk[i] + 0x77u;
        sum[i + 1] = (unsigned char)carry;
        carry >>= 8;
    }
    sum[0] = (unsigned char)carry;
    return BN_bin2bn(sum, sizeof sum, k) != NULL;
}

#endif
