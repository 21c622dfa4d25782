#define FIELD_BYTES 32
#include "p256_field.h"
#include "prime_field_ops.h"
