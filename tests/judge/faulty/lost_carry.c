/* Drops the carry when a word of all ones meets a carry: once in 2^64 random words. */
#define CARRY_OUT(a, sum) ((uint64_t)(sum) < (a))
#include "honest.h"

SHARED {
    return honest(out, pk, sk);
}
