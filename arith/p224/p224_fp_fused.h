/* Sums of products that share one reduction. Each takes weight at most 64 and leaves r small. */
#ifndef P224_FP_FUSED_H
#define P224_FP_FUSED_H

#include "p224_fp_field.h"

/* r = a^2 - s */
KERNEL void fe_square_minus(fe *r, const fe *a, const fe *s) {
    VERIFY_WEIGHT(SIZE(a) * SIZE(a) + SIZE(s));
    COUNT("add", 1);
    COUNT_ENTER("square");
    wide w = {.begun = 0};
    UNROLL for (int i = 11; i >= 0; i--) {
        wide_add_square_row(&w, i, a->v[i], a);
        w.c[i] = w.begun >> i & 1 ? limb_sub(w.c[i], s->v[i]) : -s->v[i];
        w.begun |= 1u << i;
        wide_end_row(&w, i);
    }
    wide_reduce(r, &w);
    COUNT_LEAVE();
}

/* r = ab - 8v^2 */
KERNEL void fe_mul_minus_8_square(fe *r, const fe *a, const fe *b, const fe *v) {
    VERIFY_WEIGHT(SIZE(a) * SIZE(b) + 8 * SIZE(v) * SIZE(v));
    COUNT("add", 1);
    COUNT("square", 1);
    COUNT("mul_small", 1);
    COUNT_ENTER("mul");
    wide w = {.begun = 0};
    UNROLL for (int i = 11; i >= 0; i--) {
        wide_add_row(&w, i, a->v[i], b);
        wide_add_square_row(&w, i, limb_mul(v->v[i], LIMB(-8.0)), v);
        wide_end_row(&w, i);
    }
    wide_reduce(r, &w);
    COUNT_LEAVE();
}

/* r = ab - cd */
KERNEL void fe_mul_minus_mul(fe *r, const fe *a, const fe *b, const fe *c, const fe *d) {
    VERIFY_WEIGHT(SIZE(a) * SIZE(b) + SIZE(c) * SIZE(d));
    COUNT("add", 1);
    COUNT("mul", 1);
    COUNT_ENTER("mul");
    wide w = {.begun = 0};
    UNROLL for (int i = 11; i >= 0; i--) {
        wide_add_row(&w, i, a->v[i], b);
        wide_add_row(&w, i, -c->v[i], d);
        wide_end_row(&w, i);
    }
    wide_reduce(r, &w);
    COUNT_LEAVE();
}

#endif
