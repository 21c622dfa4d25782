#include "course.h"

#include <stdlib.h>

struct site sites[MOST_SITES];
struct progress progress;
uint32_t (*number_site)(uint64_t step);

/* For each call in progress: where it returns, and a hash of that and of all its callers. */
static uint64_t return_addresses[MOST_DEPTH], contexts[MOST_DEPTH + 1];

struct site *course_site(struct step *step) {
    static struct site ignored;
    if (progress.muted_stack)
        return &ignored;
    if (!step->site) {
        step->site = number_site((uint64_t)(step - steps)) + 1;
        if (step->site > MOST_SITES)
            abort(); /* no report, and so no verdict */
        uint64_t *callers = sites[step->site - 1].callers;
        for (size_t i = 0, fresh = !callers[0]; fresh && i < CALLERS && i < progress.depth; i++)
            callers[i] = return_addresses[progress.depth - 1 - i];
    }
    return &sites[step->site - 1];
}

struct site *course_hit(struct step *step) {
    struct site *site = course_site(step);
    site->hits++;
    site->context = mixed(site->context, contexts[progress.depth]);
    return site;
}

void course_call(uint64_t return_address) {
    if (progress.depth < MOST_DEPTH) {
        contexts[progress.depth + 1] = mixed(contexts[progress.depth], return_address);
        return_addresses[progress.depth++] = return_address;
    }
}

/* Calls end by their return address, since Go moves its stacks, and returns by jumping. */
void course_unwind(uint64_t address) {
    progress.may_return = 0;
    for (size_t i = progress.depth; i-- > 0;)
        if (return_addresses[i] == address) {
            progress.depth = i;
            return;
        }
}
