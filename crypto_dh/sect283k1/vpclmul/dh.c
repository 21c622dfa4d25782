#define GF_LANES 2
#include "gf283_clmul.h"
#include "sect283k1_comb_tables.h"
#include "binary_comb.h"
#include "k283_frobenius.h"
