#include "gf283_portable.h"
#include "gf_field_ops.h"
