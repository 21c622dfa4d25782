#include "probes.h"

/* The addend is a register, since some cores fold away chains of immediate additions. */
#if defined(__x86_64__)
#define ADD(chain) "add %[addend], %[" chain "]\n\t"
#define MULTIPLY(chain) "imul %[addend], %[" chain "]\n\t"
#define NEXT_LAP "dec %[laps]\n\tjnz 1b"
#elif defined(__aarch64__)
#define ADD(chain) "add %[" chain "], %[" chain "], %[addend]\n\t"
#define MULTIPLY(chain) "mul %[" chain "], %[" chain "], %[addend]\n\t"
#define NEXT_LAP "subs %[laps], %[laps], #1\n\tb.ne 1b"
#endif

#if HAVE_PROBES
#define RUN(laps, step)                                                                            \
    long a = 1, b = 2, c = 3, d = 4;                                                               \
    __asm__ volatile(".p2align 6\n1:\n\t.rept %c[steps]\n\t" step ".endr\n\t" NEXT_LAP             \
                     : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [laps] "+&r"(laps)  \
                     : [addend] "r"(0x9e3779b97f4a7c15), [steps] "i"(PROBE_STEPS)                  \
                     : "cc")
#else
#define RUN(laps, step) (void)(laps)
#endif

void probe_latency(long laps) {
    RUN(laps, ADD("a"));
}

void probe_throughput(long laps) {
    RUN(laps, ADD("a") ADD("b") ADD("c") ADD("d"));
}

void probe_multiply(long laps) {
    RUN(laps, MULTIPLY("a"));
}

/* Selectors 0 to 3 are all null, and a return from an interrupt rewrites a null selector as 0.
 * 64-bit code does not use ES otherwise. */
void interrupt_trap_set(void) {
#if defined(__x86_64__)
    __asm__ volatile("mov %0, %%es" : : "r"(1));
#endif
}

int interrupt_trap_sprung(void) {
    int selector = 1;
#if defined(__x86_64__)
    __asm__ volatile("mov %%es, %0" : "=r"(selector));
#endif
    return selector != 1;
}
