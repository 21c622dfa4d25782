/* X25519's ladder steps on six limbs of 42.5 bits, over the kernel in x25519_fma.S. */
#ifndef X25519_FMA_H
#define X25519_FMA_H

#define FMA_LIMBS 6
#define FMA_WRAP(i) ((i) == 0 ? 19 : 0)
#include "xdh_fma.h"

#endif
