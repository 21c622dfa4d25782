/* The program's side of the native tracer: it runs the copies of its own code that the tracer
 * writes into shared memory, and does for the tracer what only this process can do. */
#include "traced_call.h"

#include "protocol.h"

#if defined(__x86_64__)
#include "../x86/machine.h"
#elif defined(__aarch64__)
#include "../aarch64/machine.h"
#endif

#ifdef MACHINE_H
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "call.h"
#include "crash.h"
#include "crypto_declassify.h"
#include "hold_threads.h"
#include "randombytes.h"
#include "trace_region.h"

enum { NEW_STACK_BYTES = 64 << 20, HARNESS_FRAMES_BYTES = 256 << 10 };
/* The last word of a request, as How in tracing/launch.py has it. */
enum how { ON_A_NEW_STACK, ON_ITS_OWN_STACK, IN_A_FORK };

/* The linker puts this after the program's static memory. */
extern char data_end[] __asm__("_end");
/* Under these names they are still glibc's where an implementation brings its own allocator. */
extern void glibc_free(void) __asm__("__libc_free") __attribute__((weak));
extern void glibc_realloc(void) __asm__("__libc_realloc") __attribute__((weak));
extern void glibc_memalign(void) __asm__("__libc_memalign") __attribute__((weak));
extern void failed_assertion(void) __asm__("__assert_fail") __attribute__((weak));

static struct trace_control *control;
static unsigned char *stack;
static int tracer;

/* The tracer ends a call at this address. To get here is to have escaped from it. */
static void escaped(void) {
    give_up("the call escaped from the tracer");
}

static int descriptor_named(const char *variable) {
    const char *number = getenv(variable);
    if (!number)
        give_up("there is no tracer");
    return (int)strtol(number, 0, 10);
}

static uint64_t handled_signals(void) {
    uint64_t handled = 0;
    for (int number = 1; number <= 64; number++) {
        struct sigaction action;
        int has_one = sigaction(number, 0, &action) == 0 && action.sa_handler != SIG_DFL;
        if (has_one && action.sa_handler != SIG_IGN && !crash_watches(number))
            handled |= UINT64_C(1) << (number - 1);
    }
    return handled;
}

static void start(void) {
    tracer = descriptor_named("DHBENCH_TRACER");
    control = mmap(0, TRACE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_SHARED,
                   descriptor_named("DHBENCH_REGION"), 0);
    stack = mmap(0, NEW_STACK_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (control == MAP_FAILED || stack == MAP_FAILED)
        give_up("this system forbids the executable memory that tracing needs");
    control->base = (uintptr_t)control;
    machine_describe(control);
    control->data_end = (uintptr_t)data_end;
    control->stack = (uintptr_t)stack;
    control->stack_bytes = NEW_STACK_BYTES;
    control->return_address = (uintptr_t)escaped;
    control->randombytes = (uintptr_t)randombytes;
    control->declassify = (uintptr_t)crypto_declassify;
    control->free = (uintptr_t)glibc_free;
    control->realloc = (uintptr_t)glibc_realloc;
    control->memalign = (uintptr_t)glibc_memalign;
    control->aligned_alloc = (uintptr_t)aligned_alloc;
    control->posix_memalign = (uintptr_t)posix_memalign;
    control->failed_assertion = (uintptr_t)failed_assertion;
    control->handled = handled_signals();
    control->threads_held = (uint64_t)hold_other_threads();

    /* A signal handler would run untraced. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, 0);
}

static enum trace_command next_command(void) {
    char byte = 0;
    if (write(tracer, &byte, 1) != 1 || read(tracer, &byte, 1) != 1)
        _exit(3); /* the tracer has seen enough */
    return (enum trace_command)control->command;
}

static void system_call(void) {
    int kept = errno;
    long word[7];
    for (int i = 0; i < 7; i++)
        word[i] = machine_system_word(control, i);
    long result = syscall(word[0], word[1], word[2], word[3], word[4], word[5], word[6]);
    *machine_result(control) = (uint64_t)(result == -1 ? -errno : result);
    errno = kept;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): registers hold addresses. */
static int run_traced(void) {
    for (;;) {
        switch (next_command()) {
        case TRACE_RUN:
            machine_run(control);
            break;
        case TRACE_DRAW:
            randombytes((unsigned char *)*machine_argument(control, 0),
                        *machine_argument(control, 1));
            *machine_result(control) = 0;
            break;
        case TRACE_SYSCALL:
            system_call();
            break;
        case TRACE_FINISH:
            return (int)*machine_result(control);
        }
    }
}
/* NOLINTEND(performance-no-int-to-ptr) */

static void run_and_reply(struct call *call) {
    control->process = (uint64_t)getpid();
    call->watched.status = run_traced();
    call_reply(call, 0);
}

/* A call whose branch the tracer has forced may crash, and the next must still be served. */
static void run_in_a_fork(struct call *call) {
    int status = 0;
    pid_t child = protocol_fork();
    if (child == 0) {
        run_and_reply(call);
        reply_flush();
        _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) != child)
        give_up("cannot fork");
    if (status != 0) {
        control->died = 1;
        run_and_reply(call); /* which the tracer ends at once */
        control->died = 0;
    }
}

static void describe_buffer(int slot, const struct arguments *arguments, int i) {
    control->arguments[slot].address = (uintptr_t)arguments->word[i].at;
    control->arguments[slot].length = arguments->bytes[i];
    control->arguments[slot].secret = (uint64_t)argument_is_secret(arguments->entry, i);
}

/* Tells the tracer of all the memory that the arguments point to: first the outputs. */
static void describe_buffers(const struct arguments *arguments) {
    const struct entry_point *entry = arguments->entry;
    int slot = 0;
    _Static_assert(sizeof control->arguments / sizeof control->arguments[0] == MOST_ARGUMENTS,
                   "a slot for each argument");
    memset(control->arguments, 0, sizeof control->arguments);
    for (int i = 0; i < argument_count(entry); i++)
        if (is_output(entry, i))
            describe_buffer(slot++, arguments, i);
    control->outputs = (uint64_t)slot;
    for (int i = 0; i < argument_count(entry); i++)
        if (is_pointer(entry, i) && !is_output(entry, i))
            describe_buffer(slot++, arguments, i);
}

void serve_traced(void) {
    struct call call = call_prepare();
    const struct arguments *arguments = &call.watched.arguments;
    if (!control)
        start();
    enum how how = (enum how)request_number();
    control->function = (uintptr_t)arguments->entry->function;
    describe_buffers(arguments);

    memset(control->registers, 0, sizeof control->registers);
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        *machine_argument(control, i) = arguments->word[i].number;
    unsigned char *end = stack + NEW_STACK_BYTES - 4096;
    if (how == ON_ITS_OWN_STACK) {
        /* On any stack but its thread's own, Go's runtime spends each call seeking the bounds. */
        unsigned char *frame = __builtin_frame_address(0);
        end = frame - HARNESS_FRAMES_BYTES - (uintptr_t)frame % 4096;
    }
    machine_call(control, end);

    if (how == IN_A_FORK)
        run_in_a_fork(&call);
    else
        run_and_reply(&call);
}

#else

void serve_traced(void) {
    give_up("the tracer does not know this architecture");
}

#endif
