/* Arithmetic modulo 2^448 - 2^224 - 1 on eight limbs of 56 bits. */
#ifndef F448_GOLDILOCKS_H
#define F448_GOLDILOCKS_H

#define GOLDEN_LIMB_BITS 56
#include "golden_field.h"

#endif
