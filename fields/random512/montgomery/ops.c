#define FIELD_BYTES 64
#include "curve_brainpoolp512r1.h"
#include "montgomery_field.h"
#include "prime_field_ops.h"
