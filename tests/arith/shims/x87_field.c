/* One of the two floating-point fields, with a tally of its floating-point operations. */
#define DH_COUNTING

#ifdef CURVE25519
#include "x87_curve25519.h"
#else
#include "x87_kummer.h"
#endif

long operations;

void dh_count(const char *name, long times) {
    (void)name;
    operations += times;
}

void dh_count_enter(const char *scope) {
    (void)scope;
}

void dh_count_leave(void) {
}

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

void from_bytes(fe *r, const unsigned char *bytes) {
    fe_from_bytes(r, bytes);
}

void to_bytes(unsigned char *bytes, const fe *a) {
    fe_to_bytes(bytes, a);
}
