/* Key generation with no table: the ladder, run on the base point. */
#ifndef XDH_LADDER_BASE_H
#define XDH_LADDER_BASE_H

#include "xdh_ladder.h"

static inline void xdh_public(unsigned char *out, const unsigned char *secret) {
    const unsigned char base[XDH_BYTES] = {XDH_BASE};
    xdh_shared(out, base, secret);
}

#endif
