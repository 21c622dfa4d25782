/* The point_multiply of variable_base.h, with the point formulas in four lanes.
 * Include first a curve_*.h, a field for jacobian.h and quad_montgomery.h. signed_window.h says why
 * an addition never meets equal or opposite points. */
#ifndef VARIABLE_BASE_IFMA_H
#define VARIABLE_BASE_IFMA_H

#include "jacobian_ifma.h"
#include "signed_window.h"

#define OWN_POINT_MULTIPLY
#define WINDOW 5
#define WINDOW_ENTRIES (1 << (WINDOW - 1))

/* These two take and leave points that are not yet carried, so that they can still be negated. */
static __attribute__((noinline)) void quad_double_run(quad *r, const quad *p, const quad *a,
                                                      int count) {
    quad point = *p;
    while (count--)
        point = quad_point_double(quad_carry(point), *a);
    *r = point;
}

static __attribute__((noinline)) void quad_add_points(quad *r, const quad *p, const quad *q) {
    *r = quad_point_add(quad_carry(*p), quad_carry(*q));
}

/* digit * P, from a table of P, 2P, 3P and so on; zeros for a digit of 0. Reads every entry. */
static inline quad quad_lookup(const quad table[WINDOW_ENTRIES], signed_digit digit) {
    quad found = quad_zero;
    for (int i = 0; i < WINDOW_ENTRIES; i++) {
        const uint64_t mask = ct_mask_equal(digit.size, (uint64_t)i + 1);
        found = QUAD_OF(n, found.limb[n] | (table[i].limb[n] & mask));
    }
    const limb4 negate = (limb4){0, UINT64_MAX, 0, 0} & digit.negative;
    return QUAD_OF(n, (found.limb[n] ^ negate) - negate);
}

static inline quad quad_from_affine(const affine_point *p) {
    uint64_t words[CURVE_WORDS] = {1};
    const quad one = quad_from_words(words);
    fe_to_words(words, &p->x);
    const quad x = quad_from_words(words);
    fe_to_words(words, &p->y);
    const quad y = quad_from_words(words), xy = QUAD_PICK(x, y, 0, 5, 2, 7);
    return QUAD_PICK(xy, one, 0, 1, 6, 7);
}

/* r = kP, for k < 2n and P on the curve. Returns -1 at infinity. */
static inline int point_multiply(affine_point *r, const affine_point *p,
                                 const uint64_t k[CURVE_WORDS]) {
    const quad a = quad_carry(quad_from_words((uint64_t[CURVE_WORDS])CURVE_A));
    quad table[WINDOW_ENTRIES];
    table[0] = quad_from_affine(p);
    for (int i = 1; i < WINDOW_ENTRIES; i++) {
        if (i % 2)
            quad_double_run(&table[i], &table[i / 2], &a, 1);
        else
            quad_add_points(&table[i], &table[i - 1], &table[0]);
    }

    folded_scalar scalar;
    scalar_fold(&scalar, k);
    int position = CURVE_N_BITS - WINDOW;
    signed_digit digit = scalar_digit(&scalar, position, WINDOW);
    quad sum = quad_lookup(table, digit), next;
    uint64_t infinite = ct_mask_zero(digit.size);
    while (position > 0) {
        int width = position < WINDOW ? position : WINDOW;
        position -= width;
        digit = scalar_digit(&scalar, position, width);
        const quad term = quad_lookup(table, digit);
        const uint64_t zero = ct_mask_zero(digit.size);
        quad_double_run(&sum, &sum, &a, width);
        quad_add_points(&next, &sum, &term);
        sum = quad_select(infinite, term, quad_select(zero, sum, next));
        infinite &= zero;
    }

    uint64_t words[4][CURVE_WORDS];
    running_sum total = {.infinite = infinite};
    quad_to_words(words, quad_carry(sum));
    fe_from_words(&total.point.x, words[0]);
    fe_from_words(&total.point.y, words[1]);
    fe_from_words(&total.point.z, words[2]);
    return sum_finish(r, &total);
}

#endif
