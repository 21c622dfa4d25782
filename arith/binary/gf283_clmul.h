/* GF(2^283) with a carry-less multiplier. Constant-time; elements are always fully reduced. */
#ifndef GF283_CLMUL_H
#define GF283_CLMUL_H

#include "sect283k1_params.h"
#include "gf_vector.h"

/* Fourteen word products: nine for two levels of Karatsuba on words 0 to 3, and five for word 4,
 * whose cross terms reuse di = ai * bi. ck is the 128-bit coefficient of u^(64k). */
GF_INLINE gf_wide gf_mul_wide(gf a, gf b) {
    gf_limb a01 = a.limb[0], a23 = a.limb[1], a44 = vec_lows(a.limb[2], a.limb[2]);
    gf_limb b01 = b.limb[0], b23 = b.limb[1], b44 = vec_lows(b.limb[2], b.limb[2]);

    gf_limb d4 = vec_mul(a.limb[2], 0, b.limb[2], 0);
    gf_limb d3 = vec_mul(a23, 1, b23, 1), d2 = vec_mul(a23, 0, b23, 0), d23 = d2 ^ d3;
    gf_limb c7 = vec_mul(a23 ^ a44, 1, b23 ^ b44, 1) ^ (d3 ^ d4);
    gf_limb c6 = vec_mul(a23 ^ a44, 0, b23 ^ b44, 0) ^ (d23 ^ d4);

    /* (a0 + a1, a2 + a3) */
    gf_limb a_pairs = vec_lows(a01, a23) ^ vec_highs(a01, a23);
    gf_limb b_pairs = vec_lows(b01, b23) ^ vec_highs(b01, b23);
    gf_limb d1 = vec_mul(a01, 1, b01, 1), d0 = vec_mul(a01, 0, b01, 0), d01 = d0 ^ d1;
    gf_limb cross23 = vec_mul(a_pairs, 1, b_pairs, 1) ^ d23;
    gf_limb c5 = vec_mul(a01 ^ a44, 1, b01 ^ b44, 1) ^ cross23 ^ (d1 ^ d4);

    gf_limb m13 = vec_mul(a01 ^ a23, 1, b01 ^ b23, 1), m02 = vec_mul(a01 ^ a23, 0, b01 ^ b23, 0);
    gf_limb c4 = vec_mul(a01 ^ a44, 0, b01 ^ b44, 0) ^ m13 ^ d01 ^ (d23 ^ d4);
    gf_limb c2 = m02 ^ d01 ^ d2;
    gf_limb c1 = vec_mul(a_pairs, 0, b_pairs, 0) ^ d01;
    gf_limb a_all = a_pairs ^ vec_middle(a_pairs, a_pairs);
    gf_limb b_all = b_pairs ^ vec_middle(b_pairs, b_pairs);
    gf_limb c3 = vec_mul(a_all, 0, b_all, 0) ^ m02 ^ m13 ^ c1 ^ cross23;

    return (gf_wide){{d0 ^ vec_up(c1), c2 ^ vec_middle(c1, c3), c4 ^ vec_middle(c3, c5),
                      c6 ^ vec_middle(c5, c7), d4 ^ vec_down(c7)}};
}

/* The squares of both words of a limb. On x86 the reduction keeps the multiplier busy, so the bits
 * are spread by shuffles, with a table of the squares of 0 to 15 held in a register. */
GF_INLINE void gf_square_limb(gf_limb squares[2], gf_limb a) {
#ifdef __x86_64__
    const gf_limb table = vec_pair(0x1514111005040100, 0x5554515045444140);
    gf_limb low = VEC_OPERATE(shuffle_epi8, table, a & 0x0f0f0f0f0f0f0f0f);
    gf_limb high = VEC_OPERATE(shuffle_epi8, table, a >> 4 & 0x0f0f0f0f0f0f0f0f);
    squares[0] = VEC_OPERATE(unpacklo_epi8, low, high);
    squares[1] = VEC_OPERATE(unpackhi_epi8, low, high);
#else
    squares[0] = vec_mul(a, 0, a, 0);
    squares[1] = vec_mul(a, 1, a, 1);
#endif
}

GF_INLINE gf_wide gf_square_wide(gf a) {
    gf_wide c;
    c.limb[4] = vec_mul(a.limb[2], 0, a.limb[2], 0);
    gf_square_limb(c.limb + 2, a.limb[1]);
    gf_square_limb(c.limb, a.limb[0]);
    return c;
}

/* c must have degree below 576. With t = u^12 + u^7 + u^5 + 1, words 5 to 8 fold down by
 * u^320 = u^37 * t, and then the top 37 bits of word 4 by u^283 = t. */
GF_INLINE gf gf_reduce(gf_wide c) {
    VERIFY_CHECK(c.limb[4][1] == 0);
    const gf_limb tail = vec_pair((uint64_t)0x10a1 << 37, 0x10a1);
    gf_limb fold3 = vec_mul(c.limb[4], 0, tail, 0), fold2 = vec_mul(c.limb[3], 1, tail, 0);
    gf_limb fold1 = vec_mul(c.limb[3], 0, tail, 0), fold0 = vec_mul(c.limb[2], 1, tail, 0);
    gf_limb top = c.limb[2] ^ vec_down(fold3);
    return (gf){{c.limb[0] ^ fold0 ^ vec_up(fold1) ^ vec_mul(top >> GF_TOP_BITS, 0, tail, 1),
                 c.limb[1] ^ fold2 ^ vec_middle(fold1, fold3), top & vec_pair(GF_TOP_MASK, 0)}};
}

#include "gf_derived.h"
#include "gf_divsteps.h"

#endif
