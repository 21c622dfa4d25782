/* The hardware cycle counter, through Linux's perf events. It counts user-mode cycles only. */
#include "cpucycles.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The tests substitute a software event, which a machine with no hardware counter has too. */
#ifndef PERF_EVENT
#define PERF_EVENT .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES
#endif

static int event = -1;

static const char *open_perf(void) {
    /* Pinned, so that the kernel never lends the counter to another event part of the time. */
    struct perf_event_attr wanted = {PERF_EVENT, .size = sizeof wanted, .pinned = 1,
                                     .exclude_kernel = 1, .exclude_hv = 1};
    if (event < 0)
        event = (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event >= 0)
        return 0;
    return errno == EACCES || errno == EPERM ? "not permitted" : "not offered by the kernel";
}

static int64_t read_perf(void) {
    int64_t count;
    return read(event, &count, sizeof count) == sizeof count ? count : 0;
}

const struct cpucycles_counter cpucycles_perf = {"perf", "cycles", open_perf, read_perf};
