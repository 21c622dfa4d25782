/* Constant-time building blocks. A mask is a word of all zeros or all ones. */
#ifndef CT_H
#define CT_H

#include <stddef.h>
#include <stdint.h>

/* Hides a value from the optimiser, which would otherwise turn masks back into branches. */
static inline uint64_t ct_barrier(uint64_t x) {
    __asm__("" : "+r"(x));
    return x;
}

/* bit must be 0 or 1. */
static inline uint64_t ct_mask(uint64_t bit) {
    return ct_barrier(0 - ct_barrier(bit));
}

static inline uint64_t ct_mask_zero(uint64_t x) {
    return ct_mask((~x & (x - 1)) >> 63);
}

static inline uint64_t ct_mask_equal(uint64_t a, uint64_t b) {
    return ct_mask_zero(a ^ b);
}

/* a where the mask is set, b where it is clear. */
static inline uint64_t ct_select(uint64_t mask, uint64_t a, uint64_t b) {
    return b ^ (mask & (a ^ b));
}

static inline void ct_move(uint64_t *to, const uint64_t *from, size_t words, uint64_t mask) {
    for (size_t i = 0; i < words; i++)
        to[i] = ct_select(mask, from[i], to[i]);
}

static inline void ct_swap(uint64_t *a, uint64_t *b, size_t words, uint64_t mask) {
    for (size_t i = 0; i < words; i++) {
        uint64_t difference = mask & (a[i] ^ b[i]);
        a[i] ^= difference;
        b[i] ^= difference;
    }
}

#endif
