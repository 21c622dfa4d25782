#define FIELD_BYTES 64
#define CURVE_WORDS 8
#define FOLD_FACTOR 569
#define CURVE_P                                                                                    \
    { -569ull, ~0ull, ~0ull, ~0ull, ~0ull, ~0ull, ~0ull, ~0ull }
#include "pseudo_mersenne_field.h"
#include "prime_field_ops.h"
