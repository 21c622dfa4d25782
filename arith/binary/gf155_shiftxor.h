/* GF(2^155) as Schroeppel, Orman and O'Malley compute in it, on three 64-bit words.
 * Elements are always fully reduced. Tables are indexed by the operands: not constant-time. */
#ifndef GF155_SHIFTXOR_H
#define GF155_SHIFTXOR_H

#include <string.h>

#include "ct.h"
#include "ec2n155_params.h"

typedef uint64_t gf_limb;
#define GF_LIMB_BITS 64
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

/* How many bits of the multiplier one xor of a shifted multiplicand serves: 1, 2 or 4.
 * The paper takes one at a time. Wider digits, from a table of small multiples, came later. */
#ifndef GF_DIGIT_BITS
#define GF_DIGIT_BITS 1
#endif
#define GF_BYTE_DIGITS (8 / GF_DIGIT_BITS)
#define GF_DIGIT_VALUES (1 << GF_DIGIT_BITS)

/* Shift and xor. The multiplicand's eight shifts within a byte are made once; they still fit three
 * words. A digit then picks what to add, as a test of it would be mispredicted half the time.
 * The barriers stop compilers from regrouping the sums, which spills them out of registers. */
GF_OUTLINE gf_wide gf_mul_wide(gf a, gf b) {
    uint64_t shifted[GF_LIMBS][GF_BYTE_DIGITS][GF_DIGIT_VALUES];
    GF_UNROLL
    for (int place = 0; place < GF_BYTE_DIGITS; place++) {
        shifted[0][place][0] = shifted[1][place][0] = shifted[2][place][0] = 0;
        GF_UNROLL
        for (int value = 1; value < GF_DIGIT_VALUES; value++) {
            int rest = value - (1 << (31 - __builtin_clz(value)));
            GF_UNROLL
            for (int i = 0; i < GF_LIMBS; i++)
                shifted[i][place][value] = ct_barrier(shifted[i][place][rest] ^ a.limb[i]);
            if ((value & (value + 1)) == 0)
                a = (gf){{a.limb[0] << 1, a.limb[1] << 1 | a.limb[0] >> 63,
                          a.limb[2] << 1 | a.limb[1] >> 63}};
        }
    }

    gf_wide c = {{0}};
    for (int shift = 56; shift >= 0; shift -= 8) {
        GF_UNROLL
        for (int i = GF_WIDE_LIMBS - 1; i >= 0; i--)
            c.limb[i] = c.limb[i] << 8 | (i > 0 ? c.limb[i - 1] >> 56 : 0);
        GF_UNROLL
        for (int word = 0; word < GF_LIMBS; word++) {
            /* The last word is a fragment of 27 bits. */
            if (word == GF_LIMBS - 1 && shift >= GF_TOP_BITS)
                break;
            uint64_t digits = b.limb[word] >> shift;
            GF_UNROLL
            for (int place = 0; place < GF_BYTE_DIGITS; place++, digits >>= GF_DIGIT_BITS) {
                uint64_t digit = ct_barrier(digits % GF_DIGIT_VALUES);
                GF_UNROLL
                for (int i = 0; i < GF_LIMBS; i++)
                    c.limb[word + i] = ct_barrier(c.limb[word + i] ^ shifted[i][place][digit]);
            }
        }
    }
    return c;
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
