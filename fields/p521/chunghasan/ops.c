#define FIELD_BYTES 66
#include "p521_chunghasan.h"
#include "prime_field_ops.h"
