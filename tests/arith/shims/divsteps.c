#include "divsteps.h"

void divide(uint64_t *out, const uint64_t *top, const uint64_t *bottom, const uint64_t *modulus,
            int bits) {
    divsteps_divide(out, top, bottom, modulus, bits);
}

void invert(uint64_t *out, const uint64_t *x, const uint64_t *modulus, int bits) {
    divsteps_invert(out, x, modulus, bits);
}

void run(int64_t state[3]) {
    divsteps_run(&state[0], &state[1], &state[2]);
}

void matrix(divsteps_matrix *out, int64_t zeta, uint64_t f, uint64_t g) {
    *out = divsteps_60(&zeta, f, g, 3);
}
