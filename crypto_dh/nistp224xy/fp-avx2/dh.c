#define P224_FP_AVX2
#include "p224_fp.h"
#include "p224_fp_api.h"
