/* Single calls. Each replies "call STATUS NANOSECONDS STACK RANDOMBYTES_CALLS OUTPUT...". */
#include <string.h>
#include <time.h>

#include "buffers.h"
#include "crash.h"
#include "dh.h"
#include "random.h"
#include "taint.h"
#include "talk.h"
#include "watched.h"

struct layout {
    const char *name;
    enum placement placement;
    enum buffer output; /* where crypto_dh is told to write */
};

static const struct layout *request_layout(void) {
    static const struct layout layouts[] = {
        {"aligned", ALIGNED, BUFFER_OUT},         {"misaligned", MISALIGNED, BUFFER_OUT},
        {"after-guard", AFTER_GUARD, BUFFER_OUT}, {"before-guard", BEFORE_GUARD, BUFFER_OUT},
        {"out-is-pk", ALIGNED, BUFFER_PK},        {"out-is-sk", ALIGNED, BUFFER_SK},
    };
    const char *name = request_word();
    for (size_t i = 0; name && i < sizeof layouts / sizeof layouts[0]; i++)
        if (strcmp(name, layouts[i].name) == 0)
            return &layouts[i];
    give_up("unknown layout");
}

static long long processor_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Returns how long the call took, which sets the depth of the later checks. */
static long long make_call(struct watched_call *call, const char *name) {
    long long start = processor_nanoseconds();
    randombytes_calls = 0;
    call_in_progress = name;
    call_watched(call);
    return processor_nanoseconds() - start;
}

static void reply_call(const struct watched_call *call, long long nanoseconds) {
    reply("call %d %lld %zu %ld", call->status, nanoseconds, call->stack_bytes, randombytes_calls);
}

static void give_secret(void) {
    size_t length;
    const unsigned char *secret = request_bytes(&length);
    random_seed(secret, length);
    random_give(secret, length);
}

/* keypair LAYOUT PAINT RANDOMNESS */
void serve_keypair(void) {
    const struct layout *layout = request_layout();
    unsigned char paint = (unsigned char)request_number();
    give_secret();
    unsigned char *pk =
        memset(buffer_place(BUFFER_PK, pk_bytes, layout->placement), paint, pk_bytes);
    unsigned char *sk =
        memset(buffer_place(BUFFER_SK, sk_bytes, layout->placement), paint, sk_bytes);

    struct watched_call call = {(void (*)(void))crypto_dh_keypair, {pk, sk}, .paint = paint};
    long long nanoseconds = make_call(&call, "crypto_dh_keypair");
    buffer_check_canaries(BUFFER_PK);
    buffer_check_canaries(BUFFER_SK);
    reply_call(&call, nanoseconds);
    reply_bytes(pk, pk_bytes);
    reply_bytes(sk, sk_bytes);
    reply("\n");
}

/* shared LAYOUT PAINT SK PK */
void serve_shared(void) {
    const struct layout *layout = request_layout();
    unsigned char paint = (unsigned char)request_number(), *at[BUFFERS];
    const size_t lengths[BUFFERS] = {sk_bytes, pk_bytes, out_bytes};
    const unsigned char *inputs[BUFFER_OUT];

    for (enum buffer which = 0; which < BUFFERS; which++) {
        size_t room = lengths[which];
        if (which == layout->output && room < out_bytes)
            room = out_bytes;
        at[which] = memset(buffer_place(which, room, layout->placement), paint, room);
        if (which == BUFFER_OUT)
            break;
        inputs[which] = request_bytes(0);
        memcpy(at[which], inputs[which], lengths[which]);
        if (layout->placement == AFTER_GUARD)
            buffer_seal(which);
    }

    unsigned char *out = at[layout->output];
    struct watched_call call = {
        (void (*)(void))crypto_dh, {out, at[BUFFER_PK], at[BUFFER_SK]}, .paint = paint};
    long long nanoseconds = make_call(&call, "crypto_dh");
    for (enum buffer which = 0; which < BUFFERS; which++) {
        buffer_check_canaries(which);
        if (which != BUFFER_OUT && which != layout->output &&
            memcmp(at[which], inputs[which], lengths[which]) != 0)
            reply("fault changes its input %s\n", buffer_name(which));
    }
    reply_call(&call, nanoseconds);
    reply_bytes(out, out_bytes);
    reply("\n");
}

/* plain keypair RANDOMNESS, or plain shared SK PK: no traps, for Valgrind and for `exchange`. */
void serve_plain(void) {
    const char *operation = request_word();
    unsigned char *sk = buffer_place(BUFFER_SK, sk_bytes, ALIGNED);
    unsigned char *pk = buffer_place(BUFFER_PK, pk_bytes, ALIGNED);
    unsigned char *out = buffer_place(BUFFER_OUT, out_bytes, ALIGNED);
    struct watched_call call = {0};
    int keypair = operation && strcmp(operation, "keypair") == 0;

    if (keypair) {
        give_secret();
        call_in_progress = "crypto_dh_keypair";
        call.status = crypto_dh_keypair(pk, sk);
    } else {
        memcpy(sk, request_bytes(0), sk_bytes);
        memcpy(pk, request_bytes(0), pk_bytes);
        taint_secret(sk, sk_bytes);
        call_in_progress = "crypto_dh";
        call.status = crypto_dh(out, pk, sk);
    }
    if (taint_lost(sk, sk_bytes))
        reply("untainted\n");
    taint_clear(&call.status, sizeof call.status);
    taint_clear(sk, sk_bytes);
    taint_clear(pk, pk_bytes);
    taint_clear(out, out_bytes);
    reply_call(&call, 0);
    reply_bytes(keypair ? pk : out, keypair ? pk_bytes : out_bytes);
    if (keypair)
        reply_bytes(sk, sk_bytes);
    reply("\n");
}
