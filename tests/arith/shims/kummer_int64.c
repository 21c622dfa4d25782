/* The two-word field, and a ladder over it. */
#include "kummer_field_int64.h"
#include "kummer_ladder.h"

void add(fe *r, const fe *a, const fe *b) {
    fe_add(r, a, b);
}

void sub(fe *r, const fe *a, const fe *b) {
    fe_sub(r, a, b);
}

void mul(fe *r, const fe *a, const fe *b) {
    fe_mul(r, a, b);
}

void square(fe *r, const fe *a) {
    fe_square(r, a);
}

void mul_small(fe *r, const fe *a, int32_t factor) {
    fe_mul_small(r, a, factor);
}

void invert(fe *r, const fe *a) {
    fe_invert(r, a);
}

void to_bytes(unsigned char *bytes, const fe *a) {
    fe_to_bytes(bytes, a);
}

void multiply(unsigned char *out, const unsigned char *peer, const unsigned char *scalar) {
    kummer_multiply(out, peer, scalar);
}

const void *constant(int index) {
    const void *const all[] = {kummer_over_identity, kummer_over_dual, kummer_identity, kummer_dual,
                               kummer_base};
    return all[index];
}
