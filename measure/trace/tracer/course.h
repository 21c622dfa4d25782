/* The course of the call that is being replayed: its callers, and the sites that it comes to. */
#ifndef COURSE_H
#define COURSE_H

#include <stddef.h>
#include <stdint.h>

#include "sites.h"
#include "steps.h"

enum { MOST_DEPTH = 1024 };

extern struct progress {
    /* The instructions run; and that count when a public value was first cleared, or 0. */
    uint64_t clock, first_public;
    /* The calls in progress, and the fewest at any branch or return since this was last set. */
    uint64_t depth, shallowest_choice;
    /* Whether the next block may be the return from one of them. */
    uint64_t may_return;
    /* If not 0, no site is reported until a return with the stack pointer this high. */
    uint64_t muted_stack;
    /* A branch on a secret, until the next block shows which way it went. */
    struct site *undecided;
} progress;

/* The tracer's function that numbers the site of a step. Copies of an instruction share one. */
extern uint32_t (*number_site)(uint64_t step);

struct site *course_site(struct step *step);
/* The same, for a step that a secret has just reached. */
struct site *course_hit(struct step *step);
void course_call(uint64_t return_address);
/* Ends the call that returns to this address, if there is one, and all that it has made. */
void course_unwind(uint64_t address);

#endif
