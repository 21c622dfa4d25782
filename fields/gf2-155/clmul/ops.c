#include "gf155_clmul.h"
#include "gf_field_ops.h"
