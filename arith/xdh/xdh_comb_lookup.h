/* Constant-time reading of the comb table. Include the curve's constants and table first. */
#ifndef XDH_COMB_LOOKUP_H
#define XDH_COMB_LOOKUP_H

#include <string.h>

#include "ct.h"
#include "xdh_scalar.h"

#define COMB_ENTRIES (1 << (COMB_TEETH - 1))

/* The widest vector that the target has; the compiler maps it to AVX2, SSE2 or NEON. */
#ifdef __AVX2__
#define COMB_LANES 4
#else
#define COMB_LANES 2
#endif
typedef uint32_t comb_vector __attribute__((vector_size(8 * COMB_LANES)));
#define COMB_VECTORS (3 * XDH_WORDS / COMB_LANES)

/* Gathers COMB_TEETH bits of k, from bit `first` up. k has a spare word on top. */
static inline uint64_t comb_teeth(const uint64_t k[XDH_WORDS + 1], int first) {
    uint64_t window = k[first / 64] >> (first % 64) | k[first / 64 + 1] << 1 << (63 - first % 64);
    uint64_t teeth = 0;
#pragma GCC unroll 8
    for (int i = 0; i < COMB_TEETH; i++)
        teeth |= (window >> (i * (COMB_SPACING - 1))) & ((uint64_t)1 << i);
    return teeth;
}

/* The table holds only the sums whose top tooth is set; the rest are their negatives. For those,
 * the first two coordinates are swapped, and the returned mask says to negate the third. */
static inline uint64_t comb_lookup(uint64_t entry[3 * XDH_WORDS], int block, uint64_t teeth) {
    const uint64_t negate = ~ct_mask(teeth >> (COMB_TEETH - 1));
    const uint64_t index = (teeth ^ negate) % COMB_ENTRIES;
    comb_vector chosen[COMB_VECTORS] = {{0}}, countdown = (comb_vector){0} + (uint32_t)index;
    uint64_t last = 0; /* of an odd number of words */
    _Static_assert(3 * XDH_WORDS - COMB_VECTORS * COMB_LANES <= 1, "more than one word is left");

#pragma GCC unroll 4
    for (int i = 0; i < COMB_ENTRIES; i++) {
        const uint64_t *row = comb_table[block * COMB_ENTRIES + i];
        comb_vector mask = (comb_vector)(countdown == 0), part;
        countdown -= 1;
#pragma GCC unroll 16
        for (size_t j = 0; j < COMB_VECTORS; j++) {
            memcpy(&part, row + j * COMB_LANES, sizeof part);
            chosen[j] |= part & mask;
        }
        if (XDH_WORDS % 2)
            last |= row[3 * XDH_WORDS - 1] & ct_mask_equal(index, (uint64_t)i);
    }
    entry[3 * XDH_WORDS - 1] = last;
#pragma GCC unroll 16
    for (size_t j = 0; j < COMB_VECTORS; j++)
        memcpy(entry + j * COMB_LANES, &chosen[j], sizeof chosen[j]);
    ct_swap(entry, entry + XDH_WORDS, XDH_WORDS, negate);
    return negate;
}

#endif
