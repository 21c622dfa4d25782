/* The form of the microprogram. src/dhbench/rns/program.py says what each instruction means. */
#ifndef RNS_INSTRUCTION_H
#define RNS_INSTRUCTION_H

#include <stddef.h>

#define RNS_MOST_TERMS 3

typedef struct {
    enum { RNS_REDUCE, RNS_COMBINE, RNS_LOAD, RNS_STORE } kind;
    unsigned char target;
    /* RNS_REDUCE sums `count` products left * right, and RNS_COMBINE multiples factor * right. */
    unsigned char count;
    unsigned char left[RNS_MOST_TERMS];
    unsigned char right[RNS_MOST_TERMS];
    int factors[RNS_MOST_TERMS];
    unsigned char coordinate;
} rns_instruction;

typedef struct {
    const char *name;
    size_t length;
    const rns_instruction *instructions;
} rns_routine;

#endif
