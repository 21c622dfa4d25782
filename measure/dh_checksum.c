/* SUPERCOP's checksums: a hash of everything that a run of seeded exchanges produces. */
#include <stdint.h>
#include <string.h>

#include "dh.h"
#include "random.h"
#include "talk.h"
#include "words.h"

static uint32_t state[8];

/* The state becomes the first half of the Salsa20 block that it keys, with 16 bytes as input. */
static void step(const unsigned char *input) {
    static const int turns[4] = {7, 9, 13, 18};
    uint32_t start[16], constants[4], x[16];
    load_words(constants, (const unsigned char *)"expand 32-byte k", 4);
    load_words(start + 6, input, 4);
    for (size_t i = 0; i < 4; i++) {
        start[5 * i] = constants[i];
        start[1 + i] = state[i];
        start[11 + i] = state[4 + i];
    }
    memcpy(x, start, sizeof x);
    for (int round = 0; round < 20; round++) {
        for (int line = 0; line < 4; line++) {
            int at[4]; /* a column in even rounds and a row in odd ones, from the diagonal on */
            for (int i = 0; i < 4; i++)
                at[i] = round & 1 ? 4 * line + (line + i) % 4 : 4 * ((line + i) % 4) + line;
            for (int i = 0; i < 4; i++)
                x[at[(i + 1) % 4]] ^= rotate(x[at[i]] + x[at[(i + 3) % 4]], turns[i]);
        }
    }
    for (int i = 0; i < 8; i++)
        state[i] = x[i] + start[i];
}

static void absorb(const unsigned char *bytes, size_t length) {
    unsigned char last[16] = {0};
    for (; length >= 16; bytes += 16, length -= 16)
        step(bytes);
    memcpy(last, bytes, length);
    last[length] = 1;
    state[0] ^= 1;
    step(last);
}

static void reply_state(long exchanges) {
    unsigned char bytes[32];
    store_words(bytes, state, 8);
    reply("checksum %ld", exchanges);
    reply_bytes(bytes, sizeof bytes);
    reply("\n");
    reply_flush();
}

/* checksum EXCHANGES: the checksum so far after each exchange, which also shows signs of life. */
void serve_checksum(void) {
    long count = (long)request_number();
    struct exchange exchange = exchange_allocate();
    memset(state, 0, sizeof state);
    random_seed(0, 0);
    for (long done = 1; done <= count; done++) {
        for (int side = 0; side < 2; side++) {
            exchange_keypair(&exchange, side);
            absorb(exchange.pk[side], pk_bytes);
            absorb(exchange.sk[side], sk_bytes);
        }
        for (int side = 0; side < 2; side++) {
            exchange_shared(&exchange, side);
            absorb(exchange.out[side], out_bytes);
        }
        exchange_compare(&exchange);
        reply_state(done);
    }
}

/* chain EXCHANGES SEED: each new key meets the one before, at half a checksum's cost. */
void serve_chain(void) {
    long count = (long)request_number();
    size_t seed_length;
    const unsigned char *seed = request_bytes(&seed_length);
    struct exchange exchange = exchange_allocate();
    memset(state, 0, sizeof state);
    random_seed(seed, seed_length);
    exchange_keypair(&exchange, 1);
    for (long done = 0; done < count; done++) {
        int side = (int)(done & 1);
        exchange_keypair(&exchange, side);
        exchange_shared(&exchange, side);
        absorb(exchange.pk[side], pk_bytes);
        absorb(exchange.out[side], out_bytes);
    }
    reply_state(count);
}
