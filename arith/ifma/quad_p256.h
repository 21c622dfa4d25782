/* Four lanes modulo p = -1 + 2^96 + 2^192 - 2^224 + 2^256. */
#ifndef QUAD_P256_H
#define QUAD_P256_H

#include "curve_nistp256.h"

#define QUAD_PRIME_TERMS                                                                           \
    { 96, 192, -224, 256 }
#include "quad_montgomery.h"

#endif
