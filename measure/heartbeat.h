/* A kernel, or the host beneath it, often interrupts the core every millisecond, for 1% to 2% of
 * the time. A long call cannot avoid that, and a guest is not told of the host's share. But the
 * beat is regular, so its phase and cost can be measured and taken off. */
#ifndef HEARTBEAT_H
#define HEARTBEAT_H

#include <stdint.h>

/* Listens for a few milliseconds, once in each process. */
void heartbeat_find(void);
/* What the beats between two wall-clock times cost, in the counter's ticks. */
int64_t heartbeat_cost(int64_t from, int64_t to);

#endif
