/* Double-length products of numbers of CURVE_WORDS words, row by row. Any words are accepted.
 * Every reduction that is compared with another starts from these. */
#ifndef WORDS_PRODUCT_H
#define WORDS_PRODUCT_H

#include "montgomery_words.h"

WORDS_INLINE void words_load(uint64_t *t, const uint64_t *from) {
#pragma GCC unroll 8
    for (int j = 0; j < CURVE_WORDS; j++)
        t[j] = from[j];
}

WORDS_INLINE void words_multiply(uint64_t t[2 * CURVE_WORDS], const uint64_t *a,
                                 const uint64_t *b) {
    words_first_row(t, a[0], b, CURVE_WORDS);
#pragma GCC unroll 8
    for (int i = 1; i < CURVE_WORDS; i++)
        words_add_row(t + i, a[i], b, CURVE_WORDS);
}

WORDS_INLINE void words_square(uint64_t t[2 * CURVE_WORDS], const uint64_t *a) {
    t[0] = t[2 * CURVE_WORDS - 1] = 0;
    words_first_row(t + 1, a[0], a + 1, CURVE_WORDS - 1);
#pragma GCC unroll 8
    for (int i = 1; i < CURVE_WORDS - 1; i++)
        words_add_row(t + i + i + 1, a[i], a + i + 1, CURVE_WORDS - 1 - i);
    words_add_diagonal(t, a);
}

#endif
