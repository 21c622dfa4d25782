#include "gf283_clmul.h"
#include "gf_field_ops.h"
