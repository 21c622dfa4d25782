/* The conversions around the AVX2 kernel, and the whole ladder under a given MXCSR. */
#include <xmmintrin.h>

#include "kummer_avx2.h"

/* The copies are for alignment. */
void steps(void *state, const uint64_t flips[4], uint64_t count) {
    ladder_state aligned;
    memcpy(&aligned, state, sizeof aligned);
    kummer_avx2_steps(&aligned, flips, count);
    memcpy(state, &aligned, sizeof aligned);
}

void to_limbs(void *limbs, const point *a) {
    quad aligned;
    quad_from_point(&aligned, a);
    memcpy(limbs, &aligned, sizeof aligned);
}

void from_limbs(point *r, const void *limbs) {
    quad aligned;
    memcpy(&aligned, limbs, sizeof aligned);
    point_from_quad(r, &aligned);
}

__attribute__((noinline)) void multiply(unsigned char *out, const unsigned char *peer,
                                        const unsigned char *scalar) {
    kummer_multiply(out, peer, scalar);
}

unsigned multiply_under(unsigned char *out, const unsigned char *peer, const unsigned char *scalar,
                        unsigned mxcsr) {
    unsigned before = _mm_getcsr();
    _mm_setcsr(mxcsr);
    multiply(out, peer, scalar);
    unsigned after = _mm_getcsr();
    _mm_setcsr(before);
    return after;
}
