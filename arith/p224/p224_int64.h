/* The integer system, as weierstrass_dh.h needs it: field, point kernels, table and scalar. */
#ifndef P224_INT64_H
#define P224_INT64_H

#include "bytes.h"
#include "p224_int64_field.h"

#ifdef P224_MULX
#define OWN_POINT_KERNELS
#endif
#include "jacobian.h"

#ifdef P224_MULX
void CRYPTO_SHARED_NAMESPACE(p224_double_run)(jacobian_point *p, const fe *a, int count);
void CRYPTO_SHARED_NAMESPACE(p224_add_affine)(jacobian_point *r, const jacobian_point *p,
                                              const affine_point *q);

#define VERIFY_POINT(p)                                                                            \
    do {                                                                                           \
        VERIFY_ELEMENT(&(p)->x);                                                                   \
        VERIFY_ELEMENT(&(p)->y);                                                                   \
        VERIFY_ELEMENT(&(p)->z);                                                                   \
    } while (0)

static void point_double_run(jacobian_point *p, const fe *a, int count) {
    VERIFY_POINT(p);
    CRYPTO_SHARED_NAMESPACE(p224_double_run)(p, a, count);
    VERIFY_POINT(p);
}

static void point_add_affine(jacobian_point *r, const jacobian_point *p, const affine_point *q) {
    VERIFY_POINT(p);
    CRYPTO_SHARED_NAMESPACE(p224_add_affine)(r, p, q);
    VERIFY_POINT(r);
}
#endif

/* k = 2^224 - 0x88...88 + the key, which is below 2n. */
static inline void p224_scalar_words(uint64_t k[4], const unsigned char *sk) {
    static const fe offset = {
        {0x7777777777777778, 0x7777777777777777, 0x7777777777777777, 0x77777777}};
    fe key;
    words_from_be(key.v, 4, sk, 28);
    fe_add(&key, &key, &offset);
    memcpy(k, key.v, sizeof key.v);
}

#define DH_LITTLE_ENDIAN
#define DH_SCALAR p224_scalar_words

#endif
