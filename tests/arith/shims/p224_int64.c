/* Exposes the integer P-224 field and point kernels. Elements cross as their four words. */
#include "p224_int64.h"
#include "p224_sqrt_table_montgomery.h"
#include "p224_sqrt.h"

/* Each function works on these, so that the caller need not align its buffers. */
fe slot[5];

void shim_mul(void) {
    fe_mul(&slot[0], &slot[0], &slot[1]);
}

void shim_square(void) {
    fe_square(&slot[0], &slot[0]);
}

void shim_sub(void) {
    fe_sub(&slot[0], &slot[0], &slot[1]);
}

void shim_half(void) {
    fe_half(&slot[0], &slot[0]);
}

void shim_store(void) {
    fe_store(slot[0].v, &slot[0]);
}

void shim_invert(void) {
    fe_invert(&slot[0], &slot[0]);
}

void shim_sqrt(void) {
    fe a = slot[0];
    fe_sqrt_var(&slot[0], &a);
}

void shim_double_twice(void) {
    jacobian_point p = {slot[0], slot[1], slot[2]};
    point_double_run(&p, &slot[3], 2);
    memcpy(slot, &p, sizeof p);
}

void shim_add_affine(void) {
    jacobian_point r, p = {slot[0], slot[1], slot[2]};
    affine_point q = {slot[3], slot[4]};
    point_add_affine(&r, &p, &q);
    memcpy(slot, &r, sizeof r);
}
