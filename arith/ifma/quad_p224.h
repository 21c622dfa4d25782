/* Four lanes modulo p = 2^224 - 2^96 + 1, where -p = -1 + 2^96 - 2^224. */
#ifndef QUAD_P224_H
#define QUAD_P224_H

#include "curve_nistp224.h"

#define QUAD_PRIME_TERMS                                                                           \
    { 96, -224 }
#include "quad_montgomery.h"

#endif
