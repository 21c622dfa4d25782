/* Constant-time look-up in a table of the multiples 0 to 16 of a point. Include a field first. */
#ifndef BINARY_LOOKUP_H
#define BINARY_LOOKUP_H

#include <string.h>

#define WINDOW_BITS 5
#define WINDOW_ENTRIES 17

#ifdef __AVX2__
typedef uint32_t lookup_block __attribute__((vector_size(32)));
#else
typedef uint32_t lookup_block __attribute__((vector_size(16)));
#endif
#define LOOKUP_MOST_BLOCKS 12

static inline uint64_t digit_sign_mask(int digit) {
    return ct_mask((uint32_t)digit >> 31);
}

/* The digit's magnitude, in every word of a block. */
static inline lookup_block digit_index(int digit) {
    uint32_t sign = (uint32_t)digit_sign_mask(digit);
    return (lookup_block){0} + (((uint32_t)digit ^ sign) - sign);
}

/* Reads every entry, and keeps the one that the index names. Each word of a block follows its own
 * word of the index. An entry is a whole number of blocks, LOOKUP_MOST_BLOCKS at most. */
GF_INLINE void lookup(void *out, const void *table, size_t entry_bytes, lookup_block index) {
    const size_t blocks = entry_bytes / sizeof(lookup_block);
    lookup_block found[LOOKUP_MOST_BLOCKS] = {{0}}, counter = {0};
    const unsigned char *next = table;
    _Pragma("GCC unroll 1") for (int entry = 0; entry < WINDOW_ENTRIES; entry++) {
        lookup_block mask = (lookup_block)(counter == index), block;
        counter += 1;
        GF_UNROLL
        for (size_t i = 0; i < blocks; i++, next += sizeof block) {
            memcpy(&block, next, sizeof block);
            found[i] |= block & mask;
        }
    }
    GF_UNROLL
    for (size_t i = 0; i < blocks; i++)
        memcpy((unsigned char *)out + i * sizeof *found, found + i, sizeof *found);
}

#endif
