/* The requests that a program linked with one Diffie-Hellman implementation serves. */
#ifndef DH_H
#define DH_H

#include <stddef.h>

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk);
int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk);

/* From the first request, so that one harness serves every primitive. */
extern size_t sk_bytes, pk_bytes, out_bytes;

/* Two key pairs, and the secret as each side computes it. */
struct exchange {
    unsigned char *sk[2], *pk[2], *out[2];
};

struct exchange exchange_allocate(void);
/* These three reply with a mismatch line and end the process if the implementation fails. */
void exchange_keypair(const struct exchange *exchange, int side);
void exchange_shared(const struct exchange *exchange, int side);
void exchange_compare(const struct exchange *exchange);
_Noreturn void exchange_fail(const struct exchange *exchange, const char *how);

void serve_keypair(void);
void serve_shared(void);
void serve_plain(void);
void serve_checksum(void);
void serve_chain(void);
void serve_counts(void);
void serve_time(void);
void serve_leakage(void);

#endif
