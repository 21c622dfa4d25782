/* The field of 2^255 - 19 elements on ten floating-point limbs. */
#ifndef X87_CURVE25519_H
#define X87_CURVE25519_H

#define X87_BITS 255
#define X87_OFFSET 19
#define X87_LIMBS 10

#include "x87_field.h"
#include "square_then_mul.h"

/* 254S + 12M. Multiplies a by b^(p - 2), as the Kummer code does, so that the two compare fairly.
 * p - 2 = 32 (2^250 - 1) + 11, and xN is b^(2^N - 1). Takes loose, leaves tight. */
static inline void fe_divide(fe *r, const fe *a, const fe *b) {
    fe b2, b9, b11, x5, x10, x50, x;
    COUNT_ENTER("invert");
    fe_square(&b2, b);
    fe_square_then_mul(&b9, &b2, 2, b);
    fe_mul(&b11, &b9, &b2);
    fe_square_then_mul(&x5, &b11, 1, &b9);
    fe_square_then_mul(&x10, &x5, 5, &x5);
    fe_square_then_mul(&x, &x10, 10, &x10);
    fe_square_then_mul(&x, &x, 20, &x);
    fe_square_then_mul(&x50, &x, 10, &x10);
    fe_square_then_mul(&x, &x50, 50, &x50);
    fe_square_then_mul(&x, &x, 100, &x);
    fe_square_then_mul(&x, &x, 50, &x50);
    fe_square_then_mul(&x, &x, 5, &b11);
    COUNT_LEAVE();
    fe_mul(r, a, &x);
}

#endif
