/* NIST K-283: y^2 + xy = x^3 + 1 over GF(2)[u] / (u^283 + u^12 + u^7 + u^5 + 1). */
#ifndef SECT283K1_PARAMS_H
#define SECT283K1_PARAMS_H

#define GF_BITS 283
#define GF_WORDS 5
#define GF_BYTES 36
/* The exponents of the field polynomial between 0 and GF_BITS. */
#define GF_MIDDLE_TERMS 5, 7, 12
#define GF_LOW_WORD 0x10a1
/* u^-567, in words; see gf_divsteps.h. */
#define GF_DIVSTEPS_CORRECTION                                                                     \
    0xaae81f0d577f8219, 0x10ad69ff7549780e, 0x81f0d577f8f4a900, 0xd69ff7549780eaae, 0x690010a

#define CURVE_B 1
#define CURVE_GX_HEX "503213f78ca44883f1a3b8162f188e553cd265f23c1567a16876913b0c2ac2458492836"
#define CURVE_GY_HEX "1ccda380f1c9e318d90f95d07e5426fe87e45c0e8184698e45962364e34116177dd2259"
#define CURVE_SCALAR_BITS 281
/* The shared secret is x of 2^CURVE_COFACTOR_BITS * kQ. */
#define CURVE_COFACTOR_BITS 2

#endif
