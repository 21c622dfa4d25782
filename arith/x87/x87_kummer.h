/* The field of 2^127 - 1 elements on five floating-point limbs. */
#ifndef X87_KUMMER_H
#define X87_KUMMER_H

#define X87_BITS 127
#define X87_OFFSET 1
#define X87_LIMBS 5

#include "x87_field.h"

#endif
