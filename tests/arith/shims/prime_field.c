/* Exposes a field with the interface of jacobian.h, chosen with -include. Elements cross as limbs.
 */
#include <string.h>

#define BINARY(name)                                                                               \
    void shim_##name(void *r, const void *a, const void *b) {                                      \
        fe x, y;                                                                                   \
        memcpy(&x, a, sizeof x);                                                                   \
        memcpy(&y, b, sizeof y);                                                                   \
        fe_##name(&x, &x, &y);                                                                     \
        memcpy(r, &x, sizeof x);                                                                   \
    }

#define UNARY(name)                                                                                \
    void shim_##name(void *r, const void *a) {                                                     \
        fe x;                                                                                      \
        memcpy(&x, a, sizeof x);                                                                   \
        fe_##name(&x, &x);                                                                         \
        memcpy(r, &x, sizeof x);                                                                   \
    }

BINARY(mul)
BINARY(add)
BINARY(sub)
UNARY(square)
UNARY(half)
UNARY(invert)

void shim_from_words(void *r, const uint64_t *words) {
    fe x;
    fe_from_words(&x, words);
    memcpy(r, &x, sizeof x);
}

void shim_to_words(uint64_t *words, const void *a) {
    fe x;
    memcpy(&x, a, sizeof x);
    fe_to_words(words, &x);
}

#ifdef MONTGOMERY_FIELD_H
int shim_uses_adx(void) {
#ifdef MONTGOMERY_ADX
    return 1;
#else
    return 0;
#endif
}

void shim_first_row(uint64_t *t, const uint64_t *x, const uint64_t *v, int length) {
    words_first_row(t, *x, v, length);
}

void shim_add_row(uint64_t *t, const uint64_t *x, const uint64_t *v, int length) {
    words_add_row(t, *x, v, length);
}

void shim_add_diagonal(uint64_t *t, const uint64_t *v) {
    words_add_diagonal(t, v);
}

void shim_montgomery_step(uint64_t *t) {
    montgomery_step(t);
}
#endif
