#define FIELD_BYTES 60
#define GOLDEN_LIMB_BITS 60
#include "golden_field.h"
#include "prime_field_ops.h"
