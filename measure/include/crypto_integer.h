/* SUPERCOP's crypto_intN and crypto_uintN, with constant-time helpers. A name ending in _mask
 * gives all zeros or all ones; one ending in _01 gives 0 or 1. */
#ifndef CRYPTO_INTEGER_H
#define CRYPTO_INTEGER_H

#include <stdint.h>

/* The empty statement hides that the value is one bit, or compilers would branch on it. */
static inline uint64_t crypto_integer_bit(uint64_t x, uint64_t position) {
    uint32_t bit = (uint32_t)(x >> position) & 1;
    __asm__("" : "+r"(bit));
    return bit;
}

#define CRYPTO_INTEGER_TEST(type, name, parameters, word, position)                                \
    static inline type type##_##name##_01 parameters {                                             \
        return (type)crypto_integer_bit((uint64_t)(word), (uint64_t)(position));                   \
    }                                                                                              \
    static inline type type##_##name##_mask parameters {                                           \
        return (type)(0 - crypto_integer_bit((uint64_t)(word), (uint64_t)(position)));             \
    }

/* Its top bit says whether x is nonzero. */
#define CRYPTO_INTEGER_SPREAD(x) ((uint64_t)(x) | (0 - (uint64_t)(x)))

#define CRYPTO_INTEGER(type, standard, bits)                                                       \
    typedef standard type;                                                                         \
    CRYPTO_INTEGER_TEST(type, bottombit, (type x), x, 0)                                           \
    CRYPTO_INTEGER_TEST(type, topbit, (type x), x, (bits)-1)                                       \
    CRYPTO_INTEGER_TEST(type, bitmod, (type x, type at), x, at &((bits)-1))                        \
    CRYPTO_INTEGER_TEST(type, nonzero, (type x), CRYPTO_INTEGER_SPREAD(x), 63)                     \
    CRYPTO_INTEGER_TEST(type, zero, (type x), ~CRYPTO_INTEGER_SPREAD(x), 63)                       \
    CRYPTO_INTEGER_TEST(type, unequal, (type x, type y), CRYPTO_INTEGER_SPREAD(x ^ y), 63)         \
    CRYPTO_INTEGER_TEST(type, equal, (type x, type y), ~CRYPTO_INTEGER_SPREAD(x ^ y), 63)          \
    static inline type type##_load(const unsigned char *bytes) {                                   \
        uint64_t x = 0;                                                                            \
        for (int i = 0; i < (bits) / 8; i++)                                                       \
            x |= (uint64_t)bytes[i] << 8 * i;                                                      \
        return (type)x;                                                                            \
    }                                                                                              \
    static inline void type##_store(unsigned char *bytes, type x) {                                \
        for (int i = 0; i < (bits) / 8; i++)                                                       \
            bytes[i] = (unsigned char)((uint64_t)x >> 8 * i);                                      \
    }

#endif
