/* Exposes a four-lane field, chosen with -include. A quad crosses as its limbs, four words each. */
#include <string.h>

static quad load(const void *limbs) {
    quad a;
    memcpy(&a, limbs, sizeof a);
    return a;
}

static void store(void *limbs, quad a) {
    memcpy(limbs, &a, sizeof a);
}

void shim_mul(void *r, const void *a, const void *b) {
    store(r, quad_mul(load(a), load(b)));
}

void shim_square(void *r, const void *a) {
#ifdef QUAD_MONTGOMERY_H
    shim_mul(r, a, a);
#else
    store(r, quad_square(load(a)));
#endif
}

void shim_carry(void *r, const void *a) {
    store(r, quad_carry(load(a)));
}

void shim_butterfly(void *r, const void *a) {
    store(r, quad_butterfly(load(a)));
}

void shim_from_words(void *r, const uint64_t *words) {
    store(r, quad_from_words(words));
}

void shim_to_words(uint64_t words[4][QUAD_WORDS], const void *a) {
    quad_to_words(words, load(a));
}
