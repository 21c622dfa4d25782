/* Moves between the two lanes of an element, for GF_LANES = 2. Write a = (a0 | a1). */
#ifndef GF_LANES_H
#define GF_LANES_H

#include "gf_vector.h"

GF_INLINE gf_limb vec_join(gf_limb a, gf_limb b) {
    return (gf_limb)_mm256_blend_epi32((__m256i)a, (__m256i)b, 0xf0);
}

/* (a0 | b1), the cheap one: nothing changes lanes. */
GF_INLINE gf gf_join(gf a, gf b) {
    GF_UNROLL
    for (int i = 0; i < GF_LIMBS; i++)
        a.limb[i] = vec_join(a.limb[i], b.limb[i]);
    return a;
}

GF_INLINE gf_wide gf_join_wide(gf_wide a, gf_wide b) {
    GF_UNROLL
    for (int i = 0; i < GF_WIDE_LIMBS; i++)
        a.limb[i] = vec_join(a.limb[i], b.limb[i]);
    return a;
}

#define GF_DEFINE_LANE_MOVE(name, selector)                                                        \
    GF_INLINE gf name(gf a, gf b) {                                                                \
        GF_UNROLL                                                                                  \
        for (int i = 0; i < GF_LIMBS; i++)                                                         \
            a.limb[i] = (gf_limb)_mm256_permute2x128_si256((__m256i)a.limb[i], (__m256i)b.limb[i], \
                                                           selector);                              \
        return a;                                                                                  \
    }

GF_DEFINE_LANE_MOVE(gf_firsts, 0x20)  /* (a0 | b0) */
GF_DEFINE_LANE_MOVE(gf_seconds, 0x31) /* (a1 | b1) */
GF_DEFINE_LANE_MOVE(gf_crossed, 0x21) /* (a1 | b0) */

GF_INLINE gf gf_swap_lanes(gf a) {
    return gf_crossed(a, a);
}

#endif
