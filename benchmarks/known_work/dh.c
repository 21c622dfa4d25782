/* A toy exchange whose cost is known: each call runs a chain of CHAIN_CYCLES dependent one-cycle
 * operations. It has no security at all. */
#include <stdint.h>
#include <string.h>

#include "crypto_dh.h"
#include "randombytes.h"

#if defined(__x86_64__)
#define TWO_CYCLES "xor %[key], %[x]\n\tadd %[key], %[x]\n\t"
#define NEXT_LAP "dec %[laps]\n\tjnz 1b"
#elif defined(__aarch64__)
#define TWO_CYCLES "eor %[x], %[x], %[key]\n\tadd %[x], %[x], %[key]\n\t"
#define NEXT_LAP "subs %[laps], %[laps], #1\n\tb.ne 1b"
#endif

static uint64_t load_slowly(const unsigned char *bytes) {
    uint64_t key, x = 1, laps = CHAIN_CYCLES / 100;
    memcpy(&key, bytes, sizeof key);
    __asm__ volatile(".p2align 6\n1:\n\t.rept 50\n\t" TWO_CYCLES ".endr\n\t" NEXT_LAP
                     : [x] "+&r"(x), [laps] "+&r"(laps)
                     : [key] "r"(key)
                     : "cc");
    return key;
}

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, CRYPTO_SECRETKEYBYTES);
    uint64_t public_key = 3 * load_slowly(sk);
    memcpy(pk, &public_key, sizeof public_key);
    return 0;
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    uint64_t peer;
    memcpy(&peer, pk, sizeof peer);
    uint64_t shared = peer * load_slowly(sk);
    memcpy(out, &shared, sizeof shared);
    return 0;
}
