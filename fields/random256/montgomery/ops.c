#define FIELD_BYTES 32
#include "curve_brainpoolp256r1.h"
#include "montgomery_field.h"
#include "prime_field_ops.h"
