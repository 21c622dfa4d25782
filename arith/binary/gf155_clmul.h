/* GF(2^155) with a carry-less multiplier. Constant-time; elements are always fully reduced. */
#ifndef GF155_CLMUL_H
#define GF155_CLMUL_H

#include "ec2n155_params.h"
#include "gf_vector.h"

/* Three-way Karatsuba: six word products. ck is the 128-bit coefficient of u^(64k). */
GF_INLINE gf_wide gf_mul_wide(gf a, gf b) {
    gf_limb a01 = a.limb[0], a2 = a.limb[1], b01 = b.limb[0], b2 = b.limb[1];
    gf_limb a_with_2 = a01 ^ vec_lows(a2, a2), a_fold = a01 ^ vec_middle(a01, a01);
    gf_limb b_with_2 = b01 ^ vec_lows(b2, b2), b_fold = b01 ^ vec_middle(b01, b01);

    gf_limb d0 = vec_mul(a01, 0, b01, 0), d1 = vec_mul(a01, 1, b01, 1), d2 = vec_mul(a2, 0, b2, 0);
    gf_limb c3 = vec_mul(a_with_2, 1, b_with_2, 1) ^ (d1 ^ d2);
    gf_limb c2 = vec_mul(a_with_2, 0, b_with_2, 0) ^ (d0 ^ d1 ^ d2);
    gf_limb c1 = vec_mul(a_fold, 0, b_fold, 0) ^ (d0 ^ d1);
    return (gf_wide){{d0 ^ vec_up(c1), c2 ^ vec_middle(c1, c3), d2 ^ vec_down(c3)}};
}

GF_INLINE gf_wide gf_square_wide(gf a) {
    gf_limb a01 = a.limb[0], a2 = a.limb[1];
    return (gf_wide){{vec_mul(a01, 0, a01, 0), vec_mul(a01, 1, a01, 1), vec_mul(a2, 0, a2, 0)}};
}

GF_INLINE gf_wide gf_mul_word_wide(gf a, uint64_t word) {
    gf_limb b = vec_pair(word, 0);
    gf_limb c1 = vec_mul(a.limb[0], 1, b, 0);
    return (gf_wide){
        {vec_mul(a.limb[0], 0, b, 0) ^ vec_up(c1), vec_mul(a.limb[1], 0, b, 0) ^ vec_down(c1)}};
}

/* c must have degree below 320. The quotient by the trinomial is q = (c >> 155) + (c >> 248),
 * and the remainder is the low 155 bits of c + q + (q << 62). */
GF_INLINE gf gf_reduce(gf_wide c) {
    VERIFY_CHECK(c.limb[2][1] == 0);
    gf_limb q01 = (c.limb[1] >> 27) ^ vec_from_byte(c.limb[1], c.limb[2], 15) ^
                  (vec_middle(c.limb[1], c.limb[2]) << 37);
    gf_limb q2 = c.limb[2] >> 27, spill = q01 >> 2;
    return (gf){{c.limb[0] ^ q01 ^ (q01 << 62) ^ vec_up(spill),
                 (c.limb[1] ^ q2 ^ vec_down(spill)) & vec_pair(GF_TOP_MASK, 0)}};
}

#include "gf_derived.h"
#include "gf_divsteps.h"

#endif
