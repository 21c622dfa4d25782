#define GF_LANES 2
#include "gf155_clmul.h"
#include "ec2n155_comb_tables.h"
#include "binary_comb.h"
#include "binary_ladder.h"
