/* Oakley group 3: y^2 + xy = x^3 + b over GF(2)[u] / (u^155 + u^62 + 1). */
#ifndef EC2N155_PARAMS_H
#define EC2N155_PARAMS_H

#define GF_BITS 155
#define GF_WORDS 3
#define GF_BYTES 20
/* The exponents of the field polynomial between 0 and GF_BITS. */
#define GF_MIDDLE_TERMS 62
#define GF_LOW_WORD 0x4000000000000001
/* u^-315, in words; see gf_divsteps.h. */
#define GF_DIVSTEPS_CORRECTION 0, 0x80000001000000, 0

#define CURVE_B 0x7338f
#define CURVE_GX_HEX "7b"
#define CURVE_GY_HEX "1c8"
#define CURVE_SCALAR_BITS 154
/* The shared secret is x of 2^CURVE_COFACTOR_BITS * kQ. */
#define CURVE_COFACTOR_BITS 0

#endif
