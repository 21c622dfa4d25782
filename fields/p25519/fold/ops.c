#define FIELD_BYTES 32
#define CURVE_WORDS 4
#define FOLD_FACTOR 38
#define CURVE_P                                                                                    \
    { -19ull, ~0ull, ~0ull, ~0ull >> 1 }
#include "pseudo_mersenne_field.h"
#include "prime_field_ops.h"
