/* Field and point kernels for P-224 with BMI2 and ADX. Their C twins are in p224_int64_field.h and
 * jacobian.h. Every element taken or left is at most 64p.
 *
 * No difference here needs a correction, because the lifts keep it positive. A product with lift k
 * lies between k - 1 and k + 1.001 times p; the comments give ranges in those units.
 * Neighbouring products are independent, so that the core overlaps them. */
#if defined(__x86_64__) && defined(__BMI2__) && defined(__ADX__)

#include "p224_mulx_macros.h"

#define KERNEL(name)                                                                               \
    .p2align 6; .globl CRYPTO_SHARED_NAMESPACE(name); .hidden CRYPTO_SHARED_NAMESPACE(name);       \
    .type CRYPTO_SHARED_NAMESPACE(name), @function; CRYPTO_SHARED_NAMESPACE(name):
#define END(name) .size CRYPTO_SHARED_NAMESPACE(name), . - CRYPTO_SHARED_NAMESPACE(name)

.text

/* (r, a, b): r = ab */
KERNEL(p224_mul)
    enter_kernel 0
    mov %rdx, %rbp
    product 0(%rsi), 0(%rbp)
    store 0(%rdi)
    leave_kernel 0
END(p224_mul)

/* (r, a, count): r = a^(2^count), for count >= 1 */
KERNEL(p224_square_run)
    enter_kernel 0
    mov %edx, %ebp
1:  square 0(%rsi)
    store 0(%rdi)
    mov %rdi, %rsi
    dec %ebp
    jnz 1b
    leave_kernel 0
END(p224_square_run)

/* The point that both kernels write. */
#define X 0(%rdi)
#define Y 32(%rdi)
#define Z 64(%rdi)

#define W 0(%rsp)
#define YY 32(%rsp)
#define YYYY 64(%rsp)
#define SLOPE 96(%rsp)
#define S 128(%rsp)
#define T 160(%rsp)

/* (p, a, count): p = 2^count p, for count >= 1, with W = aZ^4 carried along. */
KERNEL(p224_double_run)
    enter_kernel 192
    mov %edx, %ebp
    square Z
    store T
    square T
    store YYYY
1:  product 0(%rsi), YYYY /* rsi points at a, and from then on at W */
    store W
    mov %rsp, %rsi

    square Y
    store YY
    square X
    plus_half_of_sum W
    store SLOPE /* (3X^2 + W)/2: 1 to 7 */
    product X, YY, 9
    store S /* 8 to 10.001 */
    square YY
    store YYYY /* 1 to 3.001 */
    square SLOPE, 22
    minus S
    minus S
    store X /* 0.9 to 7.1 */
    store_taken_from T, S /* 0.9 to 9.1 */
    product Y, Z
    store Z
    product SLOPE, T, 5
    minus YYYY
    store Y /* 0.9 to 5.1 */
    dec %ebp
    jnz 1b
    leave_kernel 192
END(p224_double_run)

#define PX 0(%rsi)
#define PY 32(%rsi)
#define PZ 64(%rsi)
#define QX 0(%rbp)
#define QY 32(%rbp)

#define ZZ 0(%rsp)
#define RUN 32(%rsp)
#define RISE 64(%rsp)
#define RUN2 96(%rsp)
#define RUN3 128(%rsp)
#define V 192(%rsp)
#define LOW ZZ
#define HIGH RUN

/* (r, p, q): r = p + q, for affine q. Wrong if p is infinite or p = +-q. r must not be p. */
KERNEL(p224_add_affine)
    enter_kernel 224
    mov %rdx, %rbp
    square PZ
    store ZZ
    product QY, PZ
    store RISE
    product QX, ZZ, 65
    minus PX
    store RUN /* 0 to 66.001 */
    product ZZ, RISE, 65
    minus PY
    store RISE /* 0 to 66.001 */
    square RUN
    store RUN2
    product PZ, RUN
    store Z
    product RUN, RUN2
    store RUN3 /* 0 to 2.001 */
    product PX, RUN2, 11
    store V /* 10 to 12.001 */
    square RISE, 28
    minus RUN3
    minus V
    minus V
    store X /* 0.9 to 9.1 */
    store_taken_from T, V /* 0.9 to 11.1 */

    /* RISE T - PY RUN3 takes one reduction. It may be a little below zero before that. */
    wide_product PY, RUN3, 0
    store LOW, %r8, %r9, %r10, %r11
    store HIGH
    wide_product RISE, T, 2
    chain sub, sbb, LOW, %r8, %r9, %r10, %r11
    chain sbb, sbb, HIGH
    reduce 2
    store Y /* 0.9 to 3.1 */
    leave_kernel 224
END(p224_add_affine)

#endif

.section .note.GNU-stack, "", %progbits
