/* Full reduction and division modulo p = 2^255 - 19, on any four words. */
#ifndef F25519_DIVIDE_H
#define F25519_DIVIDE_H

#include "divsteps.h"

/* Adds a small signed number, modulo 2^256. */
static inline void f25519_add_word(uint64_t w[4], int64_t n) {
    __int128 sum = n;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        sum += w[i];
        w[i] = (uint64_t)sum;
        sum >>= 64;
    }
}

/* Leaves w below p. */
static inline void f25519_reduce(uint64_t w[4]) {
    /* Fold bit 255, which leaves less than 2p. With 19 more, bit 255 says whether that is >= p. */
    uint64_t top = ct_mask(w[3] >> 63);
    w[3] &= UINT64_MAX >> 1;
    f25519_add_word(w, 19 + (int64_t)(top & 19));
    top = ct_mask(w[3] >> 63);
    w[3] &= UINT64_MAX >> 1;
    f25519_add_word(w, -(int64_t)(~top & 19));
}

/* top = top / bottom, below p, and 0 if bottom is a multiple of p. Reduces bottom too. */
static inline void f25519_divide(uint64_t top[4], uint64_t bottom[4]) {
    static const uint64_t p[4] = {UINT64_MAX - 18, UINT64_MAX, UINT64_MAX, UINT64_MAX >> 1};
    f25519_reduce(top);
    f25519_reduce(bottom);
    divsteps_divide(top, top, bottom, p, 255);
}

#endif
