/* The RNS code with its counters on. The test supplies rns_constants.h and api.h. */
#define DH_COUNTING
#include "rns_constants.h"

#include "rns_dh.h"

#include <stdio.h>

unsigned char next_key[RNS_BYTES];
long word_multiplications;
char trace[1 << 16];
size_t trace_length;

void randombytes(unsigned char *bytes, unsigned long long length) {
    memcpy(bytes, next_key, length);
}

void dh_count(const char *name, long times) {
    if (strcmp(name, "word_mul") == 0)
        word_multiplications += times;
}

void dh_count_enter(const char *scope) {
    if (trace_length + 64 < sizeof trace)
        trace_length += (size_t)snprintf(trace + trace_length, 64, "%s ", scope);
}

void dh_count_leave(void) {
}

/* The factors are a, b, c, d of ab + cd. */
void reduce(rns_value *out, const rns_value factors[4]) {
    const rns_value *const left[] = {&factors[0], &factors[2]};
    const rns_value *const right[] = {&factors[1], &factors[3]};
    rns_reduce(out, 2, left, right);
}

void load(rns_value *out, const uint64_t *words) {
    rns_load(out, words);
}

void store(uint64_t *words, rns_value *value) {
    rns_store(words, value);
}
