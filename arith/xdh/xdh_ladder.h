/* The constant-time Montgomery ladder, over the field interface of xdh_ladder_step.h. */
#ifndef XDH_LADDER_H
#define XDH_LADDER_H

#include "ct.h"
#include "xdh_ladder_step.h"
#include "xdh_scalar.h"

/* One step for each of the XDH_BITS bits, as in RFC 7748. out may be peer or secret. */
static inline void xdh_shared(unsigned char *out, const unsigned char *peer,
                              const unsigned char *secret) {
    uint64_t k[XDH_WORDS], previous = 0;
    fe u, x2, z2, x3, z3;
    xdh_clamp(k, secret);
    fe_from_bytes(&u, peer);
    fe_set_small(&x2, 1);
    fe_set_small(&z2, 0);
    x3 = u;
    fe_set_small(&z3, 1);

    for (int i = XDH_BITS - 1; i >= 0; i--) {
        uint64_t bit = xdh_bit(k, i), mask = ct_mask(bit ^ previous);
        previous = bit;
        fe_swap(&x2, &x3, mask);
        fe_swap(&z2, &z3, mask);
        ladder_step(&x2, &z2, &x3, &z3, &u);
    }
    /* The last bit is 0, so no swap is left to undo. */
    fe_divide(&x2, &x2, &z2);
    fe_to_bytes(out, &x2);
}

#endif
