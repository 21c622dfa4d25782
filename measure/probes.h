/* Short loops of known work, which show the state of the core at the moment they run. */
#ifndef PROBES_H
#define PROBES_H

#if defined(__x86_64__) || defined(__aarch64__)
#define HAVE_PROBES 1
#else
#define HAVE_PROBES 0
#endif

/* Each runs PROBE_STEPS steps per lap. */
enum { PROBE_STEPS = 100 };

/* One dependent addition a step: one cycle, whatever else the core is doing. */
void probe_latency(long laps);
/* Four independent additions a step: slower when another thread shares the core. */
void probe_throughput(long laps);
/* One dependent multiplication a step: a whole number of cycles, if probe_latency reads true. */
void probe_multiply(long laps);

/* Whether the processor has taken an interrupt since the trap was set. Always 0 but on x86-64. */
void interrupt_trap_set(void);
int interrupt_trap_sprung(void);

#endif
