/* Exports the assembly kernels of X25519, or with -DCURVE448 of X448, beside their C twins. */
#include <xmmintrin.h>

#ifdef CURVE448
#include "x448.h"
#include "f448_goldilocks.h"
#include "x448_fma.h"
#include "x448_table.h"
#else
#include "x25519.h"
#include "f25519_mulx.h"
#include "x25519_fma.h"
#include "x25519_table.h"
#endif
#include "xdh_comb.h"
#include "xdh_ladder_kernel.h"

void ladder_twin(fe state[5], const uint64_t *choices, uint64_t steps) {
    ladder_steps(state, choices, steps);
}

#ifndef CURVE448
void ladder_mulx(fe state[5], const uint64_t *choices, uint64_t steps) {
    CRYPTO_SHARED_NAMESPACE(f25519_ladder)(state, choices, steps);
}
#endif

void ladder_fma(fe state[5], const uint64_t *choices, uint64_t steps) {
    fma_ladder_steps(state, choices, steps);
}

/* One step, on raw limbs that need not be aligned. */
void fma_step(double *limbs, const double *u, uint64_t choices) {
    fe4 state, multiplier;
    memcpy(&state, limbs, sizeof state);
    memcpy(&multiplier, u, sizeof multiplier);
    CRYPTO_SHARED_NAMESPACE(xdh_fma_ladder)(&state, &multiplier, &choices, 1);
    memcpy(limbs, &state, sizeof state);
}

void fma_lane_to_bytes(unsigned char *bytes, const double *limbs) {
    fe4 lanes;
    fe element;
    memcpy(&lanes, limbs, sizeof lanes);
    fma_get_lane(&element, &lanes, 0);
    fe_to_bytes(bytes, &element);
}

void comb_twin(edwards *P, uint64_t *entry, int block, uint64_t teeth) {
    comb_step(P, entry, &comb_table[block], teeth);
}

void comb_kernel(edwards *P, uint64_t *entry, int block, uint64_t teeth) {
    COMB_STEP(P, entry, &comb_table[block], teeth);
}

void public_key(unsigned char *out, const unsigned char *secret) {
    xdh_public(out, secret);
}

/* Runs under the given MXCSR, and returns the MXCSR that the call left. */
unsigned shared(unsigned char *out, const unsigned char *peer, const unsigned char *secret,
                unsigned mxcsr) {
    unsigned saved = _mm_getcsr();
    _mm_setcsr(mxcsr);
    xdh_shared(out, peer, secret);
    mxcsr = _mm_getcsr();
    _mm_setcsr(saved);
    return mxcsr;
}
