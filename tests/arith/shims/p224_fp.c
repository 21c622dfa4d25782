/* Exposes the floating-point P-224 field. An element crosses as 12 * LANES doubles. */
#include "p224_fp.h"
#include "p224_sqrt_table.h"
#include "p224_sqrt.h"

/* Each function works on these, so that the caller need not align its buffers. */
fe slot[4];

void shim_mul(void) {
    fe_mul(&slot[0], &slot[0], &slot[1]);
}

void shim_square(void) {
    fe_square(&slot[0], &slot[0]);
}

#ifndef P224_FP_AVX2
void shim_square_minus_8(void) {
    fe_square_minus(&slot[0], &slot[0], 8, &slot[1]);
}

void shim_mul_minus_8_square(void) {
    fe_mul_minus_8_square(&slot[0], &slot[0], &slot[1], &slot[2]);
}

void shim_mul_minus_mul(void) {
    fe_mul_minus_mul(&slot[0], &slot[0], &slot[1], &slot[2], &slot[3]);
}
#endif

void shim_invert(void) {
    fe_invert(&slot[0], &slot[0]);
}

void shim_sqrt(void) {
    fe a = slot[0];
    fe_sqrt_var(&slot[0], &a);
}

void shim_from_words(const uint64_t *words) {
    fe_from_words(&slot[0], words);
}

void shim_to_words(uint64_t *words) {
    fe_to_words(words, &slot[0]);
}

void shim_multiply(const unsigned char *sk) {
    multiply(&slot[0], &slot[1], &slot[2], sk);
}

#ifdef DH_COUNTING
const char *shim_counter = "";
long shim_total;

void dh_count(const char *name, long times) {
    shim_total += strcmp(name, shim_counter) == 0 ? times : 0;
}

void dh_count_enter(const char *scope) {
    dh_count(scope, 1);
}

void dh_count_leave(void) {
}
#endif
