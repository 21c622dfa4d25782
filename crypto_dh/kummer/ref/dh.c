/* The definition of the function, in GMP integers. Variable time. */
#include <gmp.h>
#include <string.h>

#include "crypto_dh.h"
#include "randombytes.h"

enum { SCALAR_BITS = 251, COORDINATE_BYTES = 16 };

typedef mpz_t point[4];

typedef struct {
    mpz_t p;
    point over_identity;
    point over_dual; /* the dual is H(identity) */
} surface;

static const long identity[4] = {11, -22, -19, -3};

static void point_init(point a) {
    mpz_inits(a[0], a[1], a[2], a[3], NULL);
}

static void point_clear(point a) {
    mpz_clears(a[0], a[1], a[2], a[3], NULL);
}

static void set_identity(point r) {
    for (int i = 0; i < 4; i++)
        mpz_set_si(r[i], identity[i]);
}

static void mul(mpz_t r, const mpz_t a, const mpz_t b, const surface *s) {
    mpz_mul(r, a, b);
    mpz_mod(r, r, s->p);
}

static void mul_each(point r, point a, point b, const surface *s) {
    for (int i = 0; i < 4; i++)
        mul(r[i], a[i], b[i], s);
}

/* r must not be a. */
static void hadamard(point r, point a) {
    static const char *const signs[4] = {"++++", "++--", "+-+-", "+--+"};
    for (int i = 0; i < 4; i++) {
        mpz_set_ui(r[i], 0);
        for (int j = 0; j < 4; j++)
            (signs[i][j] == '+' ? mpz_add : mpz_sub)(r[i], r[i], a[j]);
    }
}

static void surface_init(surface *s) {
    mpz_init(s->p);
    mpz_setbit(s->p, 127);
    mpz_sub_ui(s->p, s->p, 1);
    point_init(s->over_identity);
    point_init(s->over_dual);
    set_identity(s->over_identity);
    hadamard(s->over_dual, s->over_identity);
    for (int i = 0; i < 4; i++) {
        mpz_invert(s->over_identity[i], s->over_identity[i], s->p);
        mpz_invert(s->over_dual[i], s->over_dual[i], s->p);
    }
}

static void surface_clear(surface *s) {
    mpz_clear(s->p);
    point_clear(s->over_identity);
    point_clear(s->over_dual);
}

/* u = H(H(u) * H(v) / H(identity))^2 / (u - v). For a doubling, u - v is the identity. */
static void add(point u, point v, point over_difference, surface *s) {
    point hu, hv;
    point_init(hu);
    point_init(hv);
    hadamard(hu, u);
    hadamard(hv, v);
    mul_each(hu, hu, hv, s);
    mul_each(hu, hu, s->over_dual, s);
    hadamard(u, hu);
    mul_each(u, u, u, s);
    mul_each(u, u, over_difference, s);
    point_clear(hu);
    point_clear(hv);
}

/* r[i] is the product of the other three coordinates: (1/x : 1/y : 1/z : 1/t) with no division. */
static void reciprocal(point r, point a, const surface *s) {
    for (int i = 0; i < 4; i++) {
        mul(r[i], a[(i + 1) % 4], a[(i + 2) % 4], s);
        mul(r[i], r[i], a[(i + 3) % 4], s);
    }
}

/* The bytes x/y, x/z, x/t of a point are its reciprocal, scaled to begin with 1. */
static void decode_reciprocal(point r, const unsigned char *bytes) {
    mpz_set_ui(r[0], 1);
    for (int i = 1; i < 4; i++, bytes += COORDINATE_BYTES) {
        mpz_import(r[i], COORDINATE_BYTES, -1, 1, 0, 0, bytes);
        mpz_clrbit(r[i], 127);
    }
}

static void encode(unsigned char *bytes, point a, const surface *s) {
    point r;
    point_init(r);
    reciprocal(r, a, s);
    if (!mpz_invert(r[0], r[0], s->p))
        mpz_set_ui(r[0], 0);
    memset(bytes, 0, CRYPTO_BYTES);
    for (int i = 1; i < 4; i++, bytes += COORDINATE_BYTES) {
        mul(r[i], r[i], r[0], s);
        mpz_export(bytes, NULL, -1, 1, 0, 0, r[i]);
    }
    point_clear(r);
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    surface s;
    point over_peer, multiple[2]; /* n and n + 1 times the peer, for the scalar's top bits n */
    surface_init(&s);
    point_init(over_peer);
    point_init(multiple[0]);
    point_init(multiple[1]);

    decode_reciprocal(over_peer, pk);
    set_identity(multiple[0]);
    reciprocal(multiple[1], over_peer, &s);
    for (int i = SCALAR_BITS - 1; i >= 0; i--) {
        int bit = (sk[i / 8] >> (i % 8)) & 1;
        add(multiple[1 - bit], multiple[bit], over_peer, &s);
        add(multiple[bit], multiple[bit], s.over_identity, &s);
    }
    encode(out, multiple[0], &s);

    point_clear(over_peer);
    point_clear(multiple[0]);
    point_clear(multiple[1]);
    surface_clear(&s);
    return 0;
}

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    static const char *const ratios[3] = {"6", "6b373971f8a71f9d56c7af4d6b1e3068", "1"};
    unsigned char base[CRYPTO_PUBLICKEYBYTES] = {0};
    for (size_t i = 0; i < 3; i++) {
        mpz_t ratio;
        mpz_init_set_str(ratio, ratios[i], 16);
        mpz_export(base + i * COORDINATE_BYTES, NULL, -1, 1, 0, 0, ratio);
        mpz_clear(ratio);
    }
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    return crypto_dh(pk, base, sk);
}
