#define P224_FP_AVX2
#include "p224_fp.h"
#include "p224_sqrt_table.h"
#include "p224_sqrt.h"
#include "p224_fp_api.h"
