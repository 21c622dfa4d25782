/* Constant-time reading of the comb table. Include the curve's constants and table first. */
#ifndef XDH_COMB_LOOKUP_H
#define XDH_COMB_LOOKUP_H

#include <string.h>

#include "ct.h"
#include "xdh_scalar.h"

#define COMB_ENTRIES (1 << (COMB_TEETH - 1))
#define COMB_ENTRY_WORDS (3 * XDH_WORDS)
typedef const uint64_t comb_block[COMB_ENTRIES][COMB_ENTRY_WORDS];

/* The widest vector that the target has; the compiler maps it to AVX2, SSE2 or NEON. */
#ifdef __AVX2__
#define COMB_LANES 4
#else
#define COMB_LANES 2
#endif
typedef uint32_t comb_vector __attribute__((vector_size(8 * COMB_LANES)));
#define COMB_VECTORS (COMB_ENTRY_WORDS / COMB_LANES)

/* Gathers the bits of a block that are `offset` above its first. k has a spare word on top. */
static inline uint64_t comb_teeth(const uint64_t k[XDH_WORDS + 1], int block, int offset) {
    int first = XDH_COFACTOR_BITS + offset + block * COMB_TEETH * COMB_SPACING;
    uint64_t window = k[first / 64] >> (first % 64) | k[first / 64 + 1] << 1 << (63 - first % 64);
    uint64_t teeth = 0;
#pragma GCC unroll 8
    for (int i = 0; i < COMB_TEETH; i++)
        teeth |= (window >> (i * (COMB_SPACING - 1))) & ((uint64_t)1 << i);
    return teeth;
}

/* A block holds only the sums whose top tooth is set; the rest are their negatives. For those, the
 * first two coordinates trade places and the third is taken from p. The generator checks that
 * this never borrows from one word to the next. */
static inline void comb_lookup(uint64_t entry[COMB_ENTRY_WORDS], comb_block *block,
                               uint64_t teeth) {
    const uint64_t negate = ~ct_mask(teeth >> (COMB_TEETH - 1));
    const uint64_t index = (teeth ^ negate) % COMB_ENTRIES;
    comb_vector chosen[COMB_VECTORS] = {{0}}, countdown = (comb_vector){0} + (uint32_t)index;
    uint64_t last = 0; /* of an odd number of words */
    _Static_assert(COMB_ENTRY_WORDS - COMB_VECTORS * COMB_LANES <= 1, "more than one word is left");

#pragma GCC unroll 4
    for (int i = 0; i < COMB_ENTRIES; i++) {
        const uint64_t *row = (*block)[i];
        comb_vector mask = (comb_vector)(countdown == 0), part;
        countdown -= 1;
#pragma GCC unroll 16
        for (size_t j = 0; j < COMB_VECTORS; j++) {
            memcpy(&part, row + j * COMB_LANES, sizeof part);
            chosen[j] |= part & mask;
        }
        if (XDH_WORDS % 2)
            last |= row[COMB_ENTRY_WORDS - 1] & ct_mask_equal(index, (uint64_t)i);
    }
    entry[COMB_ENTRY_WORDS - 1] = last;
#pragma GCC unroll 16
    for (size_t j = 0; j < COMB_VECTORS; j++)
        memcpy(entry + j * COMB_LANES, &chosen[j], sizeof chosen[j]);
    ct_swap(entry, entry + XDH_WORDS, XDH_WORDS, negate);
    uint64_t *third = entry + (size_t)2 * XDH_WORDS;
    for (int i = 0; i < XDH_WORDS; i++)
        third[i] = ct_select(negate, comb_prime[i] - third[i], third[i]);
}

#endif
