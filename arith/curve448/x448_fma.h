/* X448's ladder steps on ten limbs of 44.8 bits, over the kernel in x448_fma.S. */
#ifndef X448_FMA_H
#define X448_FMA_H

#define FMA_LIMBS 10
#define FMA_WRAP(i) ((i) == 0 || (i) == 5)
#include "xdh_fma.h"

#endif
