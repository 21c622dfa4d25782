/* The coprocessor's registers, and the sequencer that runs routines of the microprogram on them. */
#ifndef RNS_SEQUENCER_H
#define RNS_SEQUENCER_H

#include "count.h"
#include "rns_program.h"
#include "rns_rower.h"

typedef struct {
    rns_value registers[RNS_REGISTERS];
    /* What the host writes and reads: words of r bits, lowest first. */
    uint64_t input[2][RNS_WORDS_OUT];
    uint64_t output[RNS_WORDS_OUT];
} rns_machine;

static void rns_reset(rns_machine *machine) {
    memset(machine, 0, sizeof *machine);
    memcpy(machine->registers, rns_initial_registers, sizeof rns_initial_registers);
}

static void rns_execute(rns_machine *machine, const rns_instruction *instruction) {
    rns_value *target = &machine->registers[instruction->target];
    const rns_value *left[RNS_MOST_TERMS];
    const rns_value *right[RNS_MOST_TERMS];
    for (size_t k = 0; k < RNS_MOST_TERMS; k++) {
        left[k] = &machine->registers[instruction->left[k]];
        right[k] = &machine->registers[instruction->right[k]];
    }

    switch (instruction->kind) {
    case RNS_REDUCE:
        rns_reduce(target, instruction->count, left, right);
        break;
    case RNS_COMBINE:
        rns_combine(target, instruction->count, instruction->factors, right);
        break;
    case RNS_LOAD:
        rns_load(target, machine->input[instruction->coordinate]);
        break;
    case RNS_STORE:
        rns_store(machine->output, target);
        break;
    }
}

static void rns_run(rns_machine *machine, const rns_routine *routine) {
    COUNT_ENTER(routine->name);
    for (size_t i = 0; i < routine->length; i++)
        rns_execute(machine, &routine->instructions[i]);
    COUNT_LEAVE();
}

#endif
