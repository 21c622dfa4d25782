/* Exports the field whose header is FIELD_HEADER. */
#ifndef FIELD_HEADER
#define FIELD_HEADER "f25519_radix51.h"
#endif
#include FIELD_HEADER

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

void mul_small(fe *r, const fe *a, uint32_t n) {
    fe_mul_small(r, a, n);
}

void divide(fe *r, const fe *a, const fe *b) {
    fe_divide(r, a, b);
}

void from_bytes(fe *r, const unsigned char *bytes) {
    fe_from_bytes(r, bytes);
}

void to_bytes(unsigned char *bytes, const fe *a) {
    fe_to_bytes(bytes, a);
}
