/* Schroeppel, Orman and O'Malley's key exchange, "Fast key exchange with elliptic curve systems"
 * (1995). Variable-time throughout. */
#include "gf155_shiftxor.h"

#include "binary_affine.h"
#include "binary_codec.h"
#include "crypto_dh.h"
#include "ec2n155_affine_tables.h"
#include "randombytes.h"

/* A carry may lengthen a signed form by one place. */
#define PLACES (CURVE_SCALAR_BITS + 1)

/* The peer's multiples 1, 3, 5 and 7 cost four operations, and leave one addition in five bits. */
#define CHAIN_WIDTH 4
#define CHAIN_MULTIPLES (1 << (CHAIN_WIDTH - 2))

static int scalar_bits(const uint64_t *k, int start, int count) {
    uint64_t bits = k[start / 64] >> (start % 64) | k[start / 64 + 1] << 1 << (63 - start % 64);
    return (int)(bits & ((1U << count) - 1));
}

/* An addition-subtraction chain for k: odd signed digits, at least CHAIN_WIDTH places apart. */
static void find_chain(int digits[PLACES], const uint64_t *k) {
    memset(digits, 0, PLACES * sizeof *digits);
    for (int place = 0, carry = 0; place < PLACES; place++) {
        int window = scalar_bits(k, place, CHAIN_WIDTH) + carry;
        if (window % 2 == 0)
            continue;
        carry = window >> (CHAIN_WIDTH - 1);
        digits[place] = window - (carry << CHAIN_WIDTH);
        place += CHAIN_WIDTH - 1;
    }
}

static struct affine_point multiply(const uint64_t *k, struct affine_point p) {
    struct affine_point odd[CHAIN_MULTIPLES] = {p}, twice = affine_double_var(p);
    for (int i = 1; i < CHAIN_MULTIPLES; i++)
        odd[i] = affine_add_var(odd[i - 1], twice);

    int digits[PLACES];
    find_chain(digits, k);
    struct affine_point sum = {.finite = 0};
    for (int place = PLACES - 1; place >= 0; place--) {
        int digit = digits[place];
        sum = affine_double_var(sum);
        if (digit)
            sum = affine_add_var(sum, digit > 0 ? odd[digit / 2] : affine_negate(odd[-digit / 2]));
    }
    return sum;
}

/* No doublings: one addition or subtraction from the tables for each digit in base 32. */
static struct affine_point multiply_generator(const uint64_t *k) {
    struct affine_point sum = {.finite = 0};
    for (int place = 0, carry = 0; place < FIXED_PLACES; place++) {
        int digit = scalar_bits(k, 5 * place, 5) + carry;
        carry = digit > 16;
        int size = carry ? 32 - digit : digit;
        if (!size)
            continue;
        const uint64_t *words = fixed_multiples[place][size - 1];
        struct affine_point term = {gf_from_words(words), gf_from_words(words + GF_WORDS), 1};
        sum = affine_add_var(sum, carry ? affine_negate(term) : term);
    }
    return sum;
}

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    uint64_t k[SCALAR_WORDS];
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    scalar_decode(k, sk);
    struct affine_point p = multiply_generator(k);
    if (!p.finite)
        return refuse(pk, CRYPTO_PUBLICKEYBYTES);
    gf_encode(pk, p.x);
    gf_encode(pk + GF_BYTES, p.y);
    return 0;
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    uint64_t k[SCALAR_WORDS];
    struct affine_point p = {.finite = 1};
    if (!point_decode_var(&p.x, &p.y, pk))
        return refuse(out, CRYPTO_BYTES);
    scalar_decode(k, sk);
    p = multiply(k, p);
    if (!p.finite)
        return refuse(out, CRYPTO_BYTES);
    gf_encode(out, p.x);
    return 0;
}
