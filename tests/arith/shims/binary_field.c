/* One binary field, named by -DFIELD, on arrays of words. */
#include FIELD

#include "gf_almost_inverse.h"
#include "gf_itoh_tsujii.h"

#define EXPORT(name, result)                                                                       \
    void name(uint64_t *out, const uint64_t *a_words, const uint64_t *b_words) {                   \
        gf a = gf_from_words(a_words), b = gf_from_words(b_words);                                 \
        gf_to_words(out, gf_add(result, gf_add(b, b)));                                            \
    }

EXPORT(mul, gf_mul(a, b))
EXPORT(square, gf_square(a))
EXPORT(mul_sum, gf_mul_sum(a, b, gf_mul_cold(a, b), gf_square_times(b, 1)))
EXPORT(almost_inverse, gf_invert_var(a))
EXPORT(itoh_tsujii, gf_invert_itoh_tsujii(a))
#ifdef GF_DIVSTEPS_H
EXPORT(divsteps, gf_invert(a))
#endif
#if CURVE_B != 1
EXPORT(mul_word, gf_reduce(gf_mul_word_wide(a, b_words[0])))
#endif
