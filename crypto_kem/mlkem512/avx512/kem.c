#define MLKEM_K 2
#include "keccak_x8.h"
#include "mlkem_avx2.h"
#include "mlkem_api.h"
