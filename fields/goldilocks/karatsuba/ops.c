#define FIELD_BYTES 56
#include "f448_goldilocks.h"
#include "prime_field_ops.h"
