/* Turns a block's steps into machine code, which runs several times as fast as their rules do. */
#ifndef COMPILE_H
#define COMPILE_H

#include "steps.h"

/* Takes all the steps of a block, and gives the end of their part of the log. */
typedef unsigned char *compiled_block(unsigned char *log);

/* 0 where there is no compiler for the CPU, or no room or permission for the code. */
compiled_block *compile_block(struct step *first);

#endif
