/* GF(2^155) as Schroeppel, Orman and O'Malley compute in it, on three 64-bit words.
 * Elements are always fully reduced. Squaring indexes a table, so this is not constant-time. */
#ifndef GF155_SHIFTXOR_H
#define GF155_SHIFTXOR_H

#include <string.h>

#include "ec2n155_params.h"

#include <stdint.h>
typedef uint64_t gf_limb;
#define GF_LIMBS 3
#define GF_WIDE_LIMBS 5
#include "gf_element.h"

GF_INLINE gf gf_from_words(const uint64_t *words) {
    VERIFY_CHECK(words[2] <= GF_TOP_MASK);
    return (gf){{words[0], words[1], words[2]}};
}

GF_INLINE void gf_to_words(uint64_t *words, gf a) {
    VERIFY_CHECK(a.limb[2] <= GF_TOP_MASK);
    memcpy(words, a.limb, sizeof a.limb);
}

/* sum[0..3] += a * multiplier, for a multiplier of so many bits: a shift and an xor for each.
 * A mask stands in for the test of the bit, which today's branch predictors would miss. */
GF_INLINE void gf_add_row(uint64_t *sum, gf a, uint64_t multiplier, int bits) {
    uint64_t r0 = 0, r1 = 0, r2 = 0, r3 = 0;
    multiplier <<= 64 - bits;
    GF_UNROLL
    for (int i = 0; i < bits; i++) {
        uint64_t mask = 0 - (multiplier >> 63);
        multiplier <<= 1;
        r3 = r3 << 1 | r2 >> 63;
        r2 = (r2 << 1 | r1 >> 63) ^ (a.limb[2] & mask);
        r1 = (r1 << 1 | r0 >> 63) ^ (a.limb[1] & mask);
        r0 = r0 << 1 ^ (a.limb[0] & mask);
    }
    sum[0] ^= r0;
    sum[1] ^= r1;
    sum[2] ^= r2;
    sum[3] ^= r3;
}

GF_OUTLINE gf_wide gf_mul_wide(gf a, gf b) {
    uint64_t c[6] = {0};
    gf_add_row(c, a, b.limb[0], 64);
    gf_add_row(c + 1, a, b.limb[1], 64);
    gf_add_row(c + 2, a, b.limb[2], GF_TOP_BITS);
    return (gf_wide){{c[0], c[1], c[2], c[3], c[4]}};
}

GF_OUTLINE gf_wide gf_mul_word_wide(gf a, uint64_t word) {
    gf_wide c = {{0}};
    for (; word; word &= word - 1) {
        int shift = __builtin_ctzll(word);
        GF_UNROLL
        for (int i = 0; i < GF_LIMBS; i++) {
            c.limb[i] ^= a.limb[i] << shift;
            c.limb[i + 1] ^= a.limb[i] >> 1 >> (63 - shift);
        }
    }
    return c;
}

/* The square of a byte is its bits with zeros between them. */
#define GF_SPREAD_2(n) (n), (n) + 1, (n) + 4, (n) + 5
#define GF_SPREAD_4(n)                                                                             \
    GF_SPREAD_2(n), GF_SPREAD_2((n) + 0x10), GF_SPREAD_2((n) + 0x40), GF_SPREAD_2((n) + 0x50)
#define GF_SPREAD_6(n)                                                                             \
    GF_SPREAD_4(n), GF_SPREAD_4((n) + 0x100), GF_SPREAD_4((n) + 0x400), GF_SPREAD_4((n) + 0x500)
static const uint16_t gf_byte_squares[256] = {GF_SPREAD_6(0), GF_SPREAD_6(0x1000),
                                              GF_SPREAD_6(0x4000), GF_SPREAD_6(0x5000)};

GF_INLINE gf_wide gf_square_wide(gf a) {
    gf_wide c = {{0}};
    _Pragma("GCC unroll 20") for (int i = 0; i < GF_BYTES; i++) {
        uint64_t square = gf_byte_squares[a.limb[i / 8] >> (8 * (i % 8)) & 0xff];
        c.limb[i / 4] |= square << (16 * (i % 4));
    }
    return c;
}

/* A word at a time from the top, by u^192 = u^99 + u^37; then the rest of word 2. */
GF_INLINE gf gf_reduce(gf_wide c) {
    GF_UNROLL
    for (int i = 4; i >= 3; i--) {
        uint64_t word = c.limb[i];
        c.limb[i - 3] ^= word << 37;
        c.limb[i - 2] ^= word >> 27 ^ word << 35;
        c.limb[i - 1] ^= word >> 29;
    }
    uint64_t rest = c.limb[2] >> GF_TOP_BITS;
    return (gf){{c.limb[0] ^ rest ^ rest << 62, c.limb[1] ^ rest >> 2, c.limb[2] & GF_TOP_MASK}};
}

#include "gf_derived.h"

#endif
