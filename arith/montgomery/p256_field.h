/* Montgomery arithmetic modulo p = 2^256 - 2^224 + 2^192 + 2^96 - 1.
 * Only the reduction step differs from that of a random prime: one word multiplication for five. */
#ifndef P256_FIELD_H
#define P256_FIELD_H

#include "curve_nistp256.h"
#include "montgomery_words.h"

/* p = -1 mod 2^64, so the multiple is q = t[0], and (t + qp)/2^64 adds q (2^32 + 2^128 p[3]) to
 * t[1..3]. Accepts any words. */
#define OWN_MONTGOMERY_STEP
WORDS_INLINE void montgomery_step(uint64_t *t) {
    static const uint64_t top = 0xffffffff00000001;
    uint64_t q = t[0];
#ifdef MONTGOMERY_ADX
    uint64_t low;
    __asm__(
        "mulx %[top], %[low], %[t4]\n\t"
        "add %[up], %[t1]\n\t"
        "adc %[down], %[t2]\n\t"
        "adc %[low], %[t3]\n\t"
        "adc $0, %[t4]"
        : [t1] "+&r"(t[1]), [t2] "+&r"(t[2]), [t3] "+&r"(t[3]), [t4] "=&r"(t[4]), [low] "=&r"(low)
        : "d"(q), [up] "r"(q << 32), [down] "r"(q >> 32), [top] "m"(top)
        : "cc");
#else
    t[4] = 0;
    t[1] = word_multiply_add(q, (uint64_t)1 << 32, t[1], &t[4]);
    t[2] = word_multiply_add(0, 0, t[2], &t[4]);
    t[3] = word_multiply_add(q, top, t[3], &t[4]);
#endif
}

#include "montgomery_field.h"

#endif
