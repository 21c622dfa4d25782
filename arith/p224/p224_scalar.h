/* The scalar of a secret key e0 ... e27: k = 2^224 + 2^216 (e0 - 136) + ... + (e27 - 136).
 * It lies between 0.46 and 1.47 times the group's order n. */
#ifndef P224_SCALAR_H
#define P224_SCALAR_H

#include "bytes.h"
#include "ct.h"

/* Digit i of k - 2^224 in base 16, from the top, in -8 ... 7. This works as 136 = 8 * 16 + 8. */
static inline int scalar_digit(const unsigned char sk[28], int i) {
    return (sk[i / 2] >> (i % 2 ? 0 : 4) & 15) - 8;
}

/* A mask for k = n + offset, where |offset| < 2^16. */
static inline uint64_t scalar_is_near_order(const unsigned char sk[28], int offset) {
    /* The key of k = n, as an integer: n - 2^224 + 0x88...88. */
    static const uint64_t order_key[4] = {0x9c65b1cde4e4b2c5, 0x88879f2b694178c6,
                                          0x8888888888888888, 0x88888888};
    uint64_t key[4];
    words_from_be(key, 4, sk, 28);
    return ct_mask_zero((key[0] ^ (order_key[0] + (uint64_t)offset)) | (key[1] ^ order_key[1]) |
                        (key[2] ^ order_key[2]) | (key[3] ^ order_key[3]));
}

#endif
