/* Loads a word, and then runs a chain of CHAIN_CYCLES dependent one-cycle operations on it. */
#include <stdint.h>
#include <string.h>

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
