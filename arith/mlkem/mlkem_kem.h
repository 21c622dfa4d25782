/* ML-KEM (FIPS 203), over any polynomials and any width of Keccak. The names of values and the
 * numbers of algorithms are the standard's.
 *
 * Hashing is most of the work. Each function submits a hash as early as it can, longest chain
 * first, and waits for it as late as it can, so that the long hashes of the public key and the
 * ciphertext run beside the many short ones. Secret polynomials and hash states are in `secrets`,
 * to be erased.
 */
#ifndef MLKEM_KEM_H
#define MLKEM_KEM_H

#if !defined(MLKEM_PORTABLE_H) && !defined(MLKEM_AVX2_H)
#error "include mlkem_portable.h or mlkem_avx2.h first"
#endif

#include "crypto_declassify.h"
#include "ct.h"
#include "mlkem_sampling.h"

/* The most stack that each operation takes, for erase.h. With AVX-512, the permutation needs none.
 */
#if KECCAK_WAYS >= 4 && defined(__AVX512VL__)
#define MLKEM_STACK(k2, k3, k4) (MLKEM_K == 2 ? (k2) : MLKEM_K == 3 ? (k3) : (k4))
#else
#define MLKEM_STACK(k2, k3, k4) (2048 + (MLKEM_K == 2 ? (k2) : MLKEM_K == 3 ? (k3) : (k4)))
#endif
enum {
    MLKEM_KEYPAIR_STACK_BYTES = MLKEM_STACK(10000, 15000, 22400),
    MLKEM_ENC_STACK_BYTES = MLKEM_STACK(11900, 17200, 25200),
    MLKEM_DEC_STACK_BYTES = MLKEM_STACK(13800, 19800, 28700),
};

/* A mask, set if the bytes are the same. length is a multiple of 16. */
static inline uint64_t bytes_equal(const unsigned char *a, const unsigned char *b, size_t length) {
    typedef uint64_t words __attribute__((vector_size(16), aligned(1), may_alias));
    words difference = {0};
    for (size_t i = 0; i < length; i += sizeof(words))
        difference |= *(const words *)(a + i) ^ *(const words *)(b + i);
    return ct_mask_zero(difference[0] | difference[1]);
}

/* G(seed || rest), for a rest of at most 32 bytes. The result is two seeds. */
static inline void g_submit(keccak_queue *queue, keccak_job *job, const unsigned char *seed,
                            const unsigned char *rest, size_t length) {
    unsigned char input[2 * MLKEM_SEED_BYTES];
    memcpy(input, seed, MLKEM_SEED_BYTES);
    memcpy(input + MLKEM_SEED_BYTES, rest, length);
    keccak_submit(queue, job, SHA3_512, input, MLKEM_SEED_BYTES + length, NULL);
}

/* Algorithms 16 and 13. `drawn` is d, then z. */
static inline void mlkem_keypair(unsigned char *pk, unsigned char *sk, const unsigned char *drawn) {
    keccak_job g;
    noise_job s[MLKEM_K], e[MLKEM_K];
    poly_factor s_hat[MLKEM_K];
    poly noise, t;
    matrix_row a[MLKEM_K];
    keccak_job h;
    keccak_queue queue;
    keccak_queue_start(&queue);

    const unsigned char rank = MLKEM_K;
    g_submit(&queue, &g, drawn, &rank, 1);
    const unsigned char *sigma = keccak_wait(&queue, &g) + MLKEM_SEED_BYTES;
    unsigned char *rho = pk + MLKEM_VECTOR_BYTES;
    memcpy(rho, g.state, MLKEM_SEED_BYTES);
    crypto_declassify(rho, MLKEM_SEED_BYTES); /* it is the end of the public key */

    /* The hash of the public key starts on each row of t while the next is being sampled. */
    keccak_announce(&queue, &h, SHA3_256, pk, MLKEM_PUBLIC_BYTES, NULL);
    for (int i = 0; i < MLKEM_K; i++) {
        row_submit(&queue, &a[i], rho, i, false);
        for (int j = 0; i == 0 && j < MLKEM_K; j++)
            noise_submit(&queue, &s[j], sigma, j, MLKEM_ETA1);
        noise_submit(&queue, &e[i], sigma, MLKEM_K + i, MLKEM_ETA1);
    }
    for (int i = 0; i < MLKEM_K; i++) {
        noise_wait(&queue, &s[i], &noise);
        poly_ntt(&noise);
        poly_encode(&sk[i * MLKEM_POLY_BYTES], &noise);
        poly_prepare(&s_hat[i], &noise);
    }
    for (int i = 0; i < MLKEM_K; i++) {
        noise_wait(&queue, &e[i], &noise);
        poly_ntt(&noise);
        poly_dot(&t, row_wait(&queue, &a[i]), s_hat);
        poly_add(&t, &noise);
        poly_encode(&pk[i * MLKEM_POLY_BYTES], &t);
        keccak_supply(&h, MLKEM_POLY_BYTES);
    }
    keccak_supply(&h, MLKEM_SEED_BYTES);

    memcpy(sk + MLKEM_SECRET_PUBLIC_AT, pk, MLKEM_PUBLIC_BYTES);
    memcpy(sk + MLKEM_SECRET_HASH_AT, keccak_wait(&queue, &h), MLKEM_SEED_BYTES);
    memcpy(sk + MLKEM_SECRET_Z_AT, drawn + MLKEM_SEED_BYTES, MLKEM_SEED_BYTES);
}

/* A public key, decoded, and with its transposed matrix on the way. */
typedef struct {
    poly t[MLKEM_K];
    matrix_row a[MLKEM_K];
} expanded_key;

/* Algorithm 14, lines 2 to 8. The key may be the copy inside a secret key. */
static inline void key_expand(keccak_queue *queue, expanded_key *key, const unsigned char *pk) {
    unsigned char rho[MLKEM_SEED_BYTES];
    memcpy(rho, pk + MLKEM_VECTOR_BYTES, sizeof rho);
    crypto_declassify(rho, sizeof rho); /* it is the end of the public key */
    for (int i = 0; i < MLKEM_K; i++) {
        row_submit(queue, &key->a[i], rho, i, true);
        poly_decode(&key->t[i], &pk[i * MLKEM_POLY_BYTES]);
    }
}

/* The rest of Algorithm 14. */
static inline void pke_encrypt(keccak_queue *queue, unsigned char *c, const expanded_key *key,
                               const unsigned char *m, const unsigned char *r) {
    noise_job y[MLKEM_K], e[MLKEM_K + 1]; /* e is e1, then e2 */
    poly_factor y_hat[MLKEM_K];
    poly term, sum;
    for (int i = 0; i < MLKEM_K; i++)
        noise_submit(queue, &y[i], r, i, MLKEM_ETA1);
    for (int i = 0; i <= MLKEM_K; i++)
        noise_submit(queue, &e[i], r, MLKEM_K + i, MLKEM_ETA2);

    for (int i = 0; i < MLKEM_K; i++) {
        noise_wait(queue, &y[i], &term);
        poly_ntt(&term);
        poly_prepare(&y_hat[i], &term);
    }
    /* The rows of the matrix give u, and t, as one more row, gives v. */
    for (int i = 0; i <= MLKEM_K; i++) {
        poly_dot(&sum, i < MLKEM_K ? row_wait(queue, &key->a[i]) : key->t, y_hat);
        poly_inverse_ntt(&sum);
        noise_wait(queue, &e[i], &term);
        poly_add(&sum, &term);
        if (i < MLKEM_K)
            poly_compress(&c[i * MLKEM_U_BYTES], &sum, MLKEM_DU);
    }
    poly_decompress(&term, m, 1);
    poly_add(&sum, &term);
    poly_compress(&c[MLKEM_K * MLKEM_U_BYTES], &sum, MLKEM_DV);
}

/* Algorithm 15. Inlined, it would add to the stack that must be erased. */
static __attribute__((noinline, unused)) void pke_decrypt(unsigned char *m, const unsigned char *c,
                                                          const unsigned char *sk) {
    poly s[MLKEM_K], w;
    poly_factor u_hat[MLKEM_K];
    poly part;
    for (int i = 0; i < MLKEM_K; i++) {
        poly_decompress(&part, &c[i * MLKEM_U_BYTES], MLKEM_DU);
        poly_ntt(&part);
        poly_prepare(&u_hat[i], &part);
        poly_decode(&s[i], &sk[i * MLKEM_POLY_BYTES]);
    }
    poly_dot(&w, s, u_hat);
    poly_inverse_ntt(&w);
    poly_decompress(&part, &c[MLKEM_K * MLKEM_U_BYTES], MLKEM_DV);
    poly_negate(&w);
    poly_add(&w, &part);
    poly_compress(m, &w, 1);
}

/* Algorithm 17, after the modulus check of section 7.2. If that fails, it writes nothing. */
static inline bool mlkem_encapsulate(unsigned char *c, unsigned char *k, const unsigned char *pk,
                                     const unsigned char *m) {
    keccak_job h, g;
    expanded_key key;
    keccak_queue queue;
    keccak_queue_start(&queue);
    keccak_submit(&queue, &h, SHA3_256, pk, MLKEM_PUBLIC_BYTES, NULL);
    key_expand(&queue, &key, pk);
    for (int i = 0; i < MLKEM_K; i++)
        if (!poly_is_reduced_var(&key.t[i]))
            return false;

    g_submit(&queue, &g, m, keccak_wait(&queue, &h), MLKEM_SEED_BYTES);
    pke_encrypt(&queue, c, &key, m, keccak_wait(&queue, &g) + MLKEM_SEED_BYTES);
    memcpy(k, g.state, MLKEM_SEED_BYTES);
    return true;
}

/* Algorithm 18, with the hash check of section 7.3. k may overlap c or sk, and is to be used only
 * if the check passed. */
static inline bool mlkem_decapsulate(unsigned char *k, const unsigned char *c,
                                     const unsigned char *sk) {
    keccak_job g, j;
    unsigned char m[MLKEM_SEED_BYTES], again[MLKEM_CIPHERTEXT_BYTES];
    unsigned char z_and_c[MLKEM_SEED_BYTES + MLKEM_CIPHERTEXT_BYTES];
    const unsigned char *pk = sk + MLKEM_SECRET_PUBLIC_AT, *stored = sk + MLKEM_SECRET_HASH_AT;
    keccak_job h;
    expanded_key key;
    keccak_queue queue;
    keccak_queue_start(&queue);
    memcpy(z_and_c, sk + MLKEM_SECRET_Z_AT, MLKEM_SEED_BYTES);
    memcpy(z_and_c + MLKEM_SEED_BYTES, c, MLKEM_CIPHERTEXT_BYTES);
    keccak_submit(&queue, &h, SHA3_256, pk, MLKEM_PUBLIC_BYTES, NULL);
    keccak_submit(&queue, &j, SHAKE256, z_and_c, sizeof z_and_c, NULL);

    pke_decrypt(m, c, sk);
    g_submit(&queue, &g, m, stored, MLKEM_SEED_BYTES);
    key_expand(&queue, &key, pk);
    const unsigned char *accepted = keccak_wait(&queue, &g);
    pke_encrypt(&queue, again, &key, m, accepted + MLKEM_SEED_BYTES);

    uint64_t sound = bytes_equal(keccak_wait(&queue, &h), stored, MLKEM_SEED_BYTES);
    crypto_declassify(&sound, sizeof sound); /* the return value tells it */

    /* Whether the ciphertext was valid stays secret. */
    uint64_t valid = bytes_equal(c, again, MLKEM_CIPHERTEXT_BYTES);
    const unsigned char *rejected = keccak_wait(&queue, &j);
    for (int i = 0; i < MLKEM_SEED_BYTES; i += 8) {
        uint64_t yes, no;
        memcpy(&yes, accepted + i, 8);
        memcpy(&no, rejected + i, 8);
        uint64_t word = ct_barrier(ct_select(valid, yes, no));
        memcpy(k + i, &word, 8);
    }
    return sound != 0;
}

#endif
