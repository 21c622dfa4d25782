#define FIELD_BYTES 66
#include "p521_avx2.h"
#include "prime_field_ops.h"
