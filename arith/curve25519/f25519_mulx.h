/* Arithmetic modulo 2^255 - 19 on four 64-bit words, over the kernels of f25519_mulx.S.
 * Tight is below 2^255 + 2^210, and loose is any four words. The C twin of each field kernel is
 * the function of the same name in f25519_radix51.h.
 */
#ifndef F25519_MULX_H
#define F25519_MULX_H

#include "bytes.h"
#include "ct.h"
#include "f25519_divide.h"
#include "verify.h"

typedef struct {
    uint64_t word[4];
} fe;

void CRYPTO_SHARED_NAMESPACE(f25519_add)(fe *r, const fe *a, const fe *b);
void CRYPTO_SHARED_NAMESPACE(f25519_sub)(fe *r, const fe *a, const fe *b);
void CRYPTO_SHARED_NAMESPACE(f25519_mul)(fe *r, const fe *a, const fe *b);
void CRYPTO_SHARED_NAMESPACE(f25519_square)(fe *r, const fe *a);
void CRYPTO_SHARED_NAMESPACE(f25519_add_multiple)(fe *r, const fe *a, uint64_t n);

/* Twin of ladder_steps in xdh_ladder_kernel.h. */
void CRYPTO_SHARED_NAMESPACE(f25519_ladder)(fe state[5], const uint64_t *choices, uint64_t steps);

/* Twin of comb_step in xdh_comb.h, for six teeth. It alone needs AVX2. */
void CRYPTO_SHARED_NAMESPACE(f25519_comb_step)(void *point, uint64_t *entry, const void *block,
                                               uint64_t teeth);
#define COMB_STEP CRYPTO_SHARED_NAMESPACE(f25519_comb_step)

static inline void fe_verify_tight(const fe *a) {
    (void)a;
    VERIFY_CHECK(a->word[3] < ((uint64_t)1 << 63) + (1 << 18));
}

static inline void fe_set_small(fe *r, uint32_t n) {
    *r = (fe){{n}};
}

static inline void fe_swap(fe *a, fe *b, uint64_t mask) {
    ct_swap(a->word, b->word, 4, mask);
}

/* Takes tight, leaves loose. */
static inline void fe_add(fe *r, const fe *a, const fe *b) {
    fe_verify_tight(a), fe_verify_tight(b);
    CRYPTO_SHARED_NAMESPACE(f25519_add)(r, a, b);
}

/* Takes tight, leaves loose. */
static inline void fe_sub(fe *r, const fe *a, const fe *b) {
    fe_verify_tight(a), fe_verify_tight(b);
    CRYPTO_SHARED_NAMESPACE(f25519_sub)(r, a, b);
}

/* Takes loose, leaves tight. */
static inline void fe_mul(fe *r, const fe *a, const fe *b) {
    CRYPTO_SHARED_NAMESPACE(f25519_mul)(r, a, b);
    fe_verify_tight(r);
}

/* Takes loose, leaves tight. */
static inline void fe_square(fe *r, const fe *a) {
    CRYPTO_SHARED_NAMESPACE(f25519_square)(r, a);
    fe_verify_tight(r);
}

/* Takes loose and n < 2^17, leaves tight. */
static inline void fe_mul_small(fe *r, const fe *a, uint32_t n) {
    fe sum = {{0}};
    CRYPTO_SHARED_NAMESPACE(f25519_add_multiple)(&sum, a, n);
    *r = sum;
    fe_verify_tight(r);
}

/* Drops bit 255, and leaves tight. */
static inline void fe_from_words(fe *r, const uint64_t w[4]) {
    *r = (fe){{w[0], w[1], w[2], w[3] & UINT64_MAX >> 1}};
}

static inline void fe_from_bytes(fe *r, const unsigned char *bytes) {
    words_from_le(r->word, 4, bytes, 32);
    fe_from_words(r, r->word);
}

/* Takes loose, and leaves the words below p. */
static inline void fe_to_words(uint64_t w[4], const fe *a) {
    memcpy(w, a->word, sizeof a->word);
    f25519_reduce(w);
}

static inline void fe_to_bytes(unsigned char *bytes, const fe *a) {
    uint64_t w[4];
    fe_to_words(w, a);
    words_to_le(bytes, 32, w);
}

/* Takes loose, leaves tight. */
static inline void fe_divide(fe *r, const fe *a, const fe *b) {
    fe top = *a, bottom = *b;
    f25519_divide(top.word, bottom.word);
    *r = top;
}

#endif
