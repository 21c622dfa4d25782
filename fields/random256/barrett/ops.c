#define FIELD_BYTES 32
#include "barrett_constants.h"
#include "curve_brainpoolp256r1.h"
#include "barrett_field.h"
#include "prime_field_ops.h"
