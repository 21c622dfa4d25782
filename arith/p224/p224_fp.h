/* The floating-point system, as p224_api.h needs it. Define P224_FP_AVX2 for four lanes. */
#ifndef P224_FP_H
#define P224_FP_H

#include "p224_curve.h"
#include "p224_fp_multiply.h"
#include "p224_power.h"

/* Tables hold plain integers. */
#define fe_load fe_from_words
#define fe_store fe_to_words

/* a^(p - 2), where p - 2 = 2^97 (2^127 - 1) + 2^96 - 1. Takes size at most 8. */
static void fe_invert(fe *r, const fe *a) {
    COUNT_ENTER("invert");
    fe ones127, ones96;
    fe_power_of_ones(&ones127, &ones96, a);
    fe_square_times_mul(r, &ones127, 97, &ones96);
    COUNT_LEAVE();
}

/* As in the original, the base point is treated like any other. */
static void multiply_base(fe *x, fe *y, fe *z, const unsigned char sk[28]) {
    fe_from_words(x, p224_base_x);
    fe_from_words(y, p224_base_y);
    multiply(x, y, z, sk);
}

#endif
