/* The constants of X25519 (RFC 7748): v^2 = u^3 + 486662 u^2 + u modulo 2^255 - 19. */
#ifndef X25519_H
#define X25519_H

#define XDH_BYTES 32
#define XDH_BITS 255
#define XDH_COFACTOR_BITS 3
#define XDH_A24 121665 /* (486662 - 2) / 4 */
#define XDH_BASE 9
#define XDH_PRIME_HEX "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed"
#define XDH_NAME "X25519"

#endif
