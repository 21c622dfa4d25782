/* The program that a Diffie-Hellman implementation is linked into. */
#include "buffers.h"
#include "crash.h"
#include "dh.h"
#include "sampler.h"
#include "taint.h"
#include "talk.h"

size_t sk_bytes, pk_bytes, out_bytes;

static void serve_sizes(void) {
    sk_bytes = (size_t)request_number();
    pk_bytes = (size_t)request_number();
    out_bytes = (size_t)request_number();
    buffers_start(sk_bytes + pk_bytes + out_bytes);
}

static void serve_taint(void) {
    reply("taint %d\n", taint_start());
}

static const struct request requests[] = {
    {"sizes", serve_sizes}, {"keypair", serve_keypair}, {"shared", serve_shared},
    {"taint", serve_taint}, {"plain", serve_plain},     {"checksum", serve_checksum},
    {"chain", serve_chain}, {"counts", serve_counts},   {"sampler", sampler_configure},
    {"time", serve_time},   {"leakage", serve_leakage}, {0, 0},
};

int main(int argc, char **argv) {
    talk_start(argc, argv);
    crash_watch(buffers_explain);
    serve_requests(requests);
    return 0;
}
