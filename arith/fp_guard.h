/* Refuses compiler settings under which (r + alpha) - alpha would not round r to a double's
 * precision. Contraction into fused multiply-adds is harmless, since every product is exact. */
#ifndef FP_GUARD_H
#define FP_GUARD_H

#include <float.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#error "fast-math would optimise the floating-point carries away"
#endif

/* Clang has no macro for -fassociative-math, but rejects the middle pragma under it. */
#if defined(__clang__) && defined(__x86_64__)
#pragma float_control(push)
#pragma float_control(except, on) /* an error here means that part of fast-math is on */
#pragma float_control(pop)
#elif defined(__clang__)
#pragma clang fp reassociate(off)
#endif

/* Methods 1, 16 and 32 widen only the types that are narrower than double. */
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 1 && FLT_EVAL_METHOD != 16 && FLT_EVAL_METHOD != 32
#error "excess precision would break the floating-point carries"
#endif

_Static_assert(DBL_MANT_DIG == 53 && sizeof(0.5) == sizeof(double),
               "the floating-point carries need 53-bit doubles and constants");

#endif
