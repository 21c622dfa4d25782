#ifndef CRYPTO_VERIFY_32_H
#define CRYPTO_VERIFY_32_H

#define crypto_verify_32_BYTES 32

/* 0 if the two are equal and -1 if not, in constant time. */
static inline int crypto_verify_32(const unsigned char *a, const unsigned char *b) {
    unsigned difference = 0;
    for (int i = 0; i < crypto_verify_32_BYTES; i++)
        difference |= (unsigned)(a[i] ^ b[i]);
    __asm__("" : "+r"(difference));
    return -(int)((difference + 255) >> 8);
}

#endif
