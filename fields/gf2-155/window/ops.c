#define GF_DIGIT_BITS 4
#include "gf155_shiftxor.h"
#include "gf_field_ops.h"
