#define FIELD_BYTES 64
#include "barrett_constants.h"
#include "curve_brainpoolp512r1.h"
#include "barrett_field.h"
#include "prime_field_ops.h"
