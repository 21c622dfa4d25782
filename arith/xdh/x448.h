/* The constants of X448 (RFC 7748): v^2 = u^3 + 156326 u^2 + u modulo 2^448 - 2^224 - 1. */
#ifndef X448_H
#define X448_H

#define XDH_BYTES 56
#define XDH_BITS 448
#define XDH_COFACTOR_BITS 2
#define XDH_A24 39081 /* (156326 - 2) / 4 */
#define XDH_BASE 5
#define XDH_PRIME_HEX                                                                              \
    "fffffffffffffffffffffffffffffffffffffffffffffffffffffffe"                                     \
    "ffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
#define XDH_NAME "X448"

#endif
