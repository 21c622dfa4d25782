/* Conversions between byte strings, which may be unaligned, and little-endian arrays of words. */
#ifndef BYTES_H
#define BYTES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The bytes must fit: length <= 8 * count. Words above them become zero. */
static inline void words_from_le(uint64_t *words, size_t count, const unsigned char *bytes,
                                 size_t length) {
    memset(words, 0, 8 * count);
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(words, bytes, length);
#else
    for (size_t i = 0; i < length; i++)
        words[i / 8] |= (uint64_t)bytes[i] << (8 * (i % 8));
#endif
}

static inline void words_from_be(uint64_t *words, size_t count, const unsigned char *bytes,
                                 size_t length) {
    memset(words, 0, 8 * count);
    for (size_t i = 0; i < length; i++)
        words[i / 8] |= (uint64_t)bytes[length - 1 - i] << (8 * (i % 8));
}

static inline void words_to_le(unsigned char *bytes, size_t length, const uint64_t *words) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(bytes, words, length);
#else
    for (size_t i = 0; i < length; i++)
        bytes[i] = (unsigned char)(words[i / 8] >> (8 * (i % 8)));
#endif
}

static inline void words_to_be(unsigned char *bytes, size_t length, const uint64_t *words) {
    for (size_t i = 0; i < length; i++)
        bytes[length - 1 - i] = (unsigned char)(words[i / 8] >> (8 * (i % 8)));
}

#endif
