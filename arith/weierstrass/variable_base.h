/* Constant-time multiplication of any point of a prime-order curve. */
#ifndef VARIABLE_BASE_H
#define VARIABLE_BASE_H

#include "signed_window.h"

#ifndef WINDOW
#define WINDOW 5
#endif
#define WINDOW_ENTRIES (1 << (WINDOW - 1))

/* Fills the table with X and Y of P, 2P, 3P and so on, all for one Z.
 * They are affine points of the isomorphic curve whose coefficient is aZ^4, so the additions that
 * follow can be mixed ones without an inversion. */
static inline void table_build(affine_point table[WINDOW_ENTRIES], fe *z, const affine_point *p,
                               const fe *a) {
    fe ratios[WINDOW_ENTRIES];
    jacobian_point twice = {.x = p->x, .y = p->y};
    fe_set_one(&twice.z);
    point_double_run(&twice, a, 1);
    table[0] = *p;
    point_scale(&table[0], &twice.z);
    table[1] = (affine_point){twice.x, twice.y};
    for (int i = 2; i < WINDOW_ENTRIES; i++)
        point_add_same_z(&table[i], &ratios[i], &table[0], &table[i - 1]);

    /* The first and last entries have the final Z; bring the others to it. */
    ratios[1] = twice.z;
    *z = ratios[WINDOW_ENTRIES - 1];
    for (int i = WINDOW_ENTRIES - 2; i > 0; i--) {
        point_scale(&table[i], z);
        fe_mul(z, z, &ratios[i]);
    }
}

/* r = kP, for k < 2n and P on the curve with coordinates of weight 1. Returns -1 at infinity. */
static inline int point_multiply(affine_point *r, const affine_point *p,
                                 const uint64_t k[CURVE_WORDS]) {
    affine_point table[WINDOW_ENTRIES], term;
    fe a, z, z4;
    curve_coefficient_a(&a);
    table_build(table, &z, p, &a);
    fe_square(&z4, &z);
    fe_square(&z4, &z4);
    fe_mul(&a, &a, &z4);

    folded_scalar scalar;
    running_sum sum;
    scalar_fold(&scalar, k);
    /* A short window goes at the bottom, where it saves doublings. */
    int position = CURVE_N_BITS - WINDOW;
    sum_start(&sum, table, WINDOW_ENTRIES, scalar_digit(&scalar, position, WINDOW));
    while (position > 0) {
        int width = position < WINDOW ? position : WINDOW;
        position -= width;
        signed_digit digit = scalar_digit(&scalar, position, width);
        table_lookup(&term, table, WINDOW_ENTRIES, digit);
        point_double_run(&sum.point, &a, width);
        sum_add(&sum, &term, digit);
    }
    fe_mul(&sum.point.z, &sum.point.z, &z);
    return sum_finish(r, &sum);
}

#endif
