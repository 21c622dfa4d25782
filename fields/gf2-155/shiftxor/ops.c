#include "gf155_shiftxor.h"
#include "gf_field_ops.h"
