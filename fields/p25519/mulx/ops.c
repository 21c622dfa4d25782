#define FIELD_BYTES 32
#include "f25519_mulx.h"
#include "prime_field_ops.h"
