/* Whole exchanges between two honest sides, which must succeed and agree. */
#include <string.h>
#include <unistd.h>

#include "crash.h"
#include "dh.h"
#include "talk.h"

struct exchange exchange_allocate(void) {
    struct exchange exchange;
    for (int side = 0; side < 2; side++) {
        exchange.sk[side] = allocate(sk_bytes);
        exchange.pk[side] = allocate(pk_bytes);
        exchange.out[side] = allocate(out_bytes);
    }
    return exchange;
}

void exchange_fail(const struct exchange *exchange, const char *how) {
    reply("\nmismatch %s", how);
    for (int side = 0; side < 2; side++) {
        reply_bytes(exchange->sk[side], sk_bytes);
        reply_bytes(exchange->pk[side], pk_bytes);
        reply_bytes(exchange->out[side], out_bytes);
    }
    reply("\n");
    reply_flush();
    _exit(1);
}

void exchange_keypair(const struct exchange *exchange, int side) {
    call_in_progress = "crypto_dh_keypair";
    if (crypto_dh_keypair(exchange->pk[side], exchange->sk[side]) != 0)
        exchange_fail(exchange, "keypair-refused");
}

void exchange_shared(const struct exchange *exchange, int side) {
    call_in_progress = "crypto_dh";
    if (crypto_dh(exchange->out[side], exchange->pk[!side], exchange->sk[side]) != 0)
        exchange_fail(exchange, "shared-refused");
}

void exchange_compare(const struct exchange *exchange) {
    if (memcmp(exchange->out[0], exchange->out[1], out_bytes) != 0)
        exchange_fail(exchange, "disagree");
}
