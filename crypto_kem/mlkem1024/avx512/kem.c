#define MLKEM_K 4
#include "keccak_x8.h"
#include "mlkem_avx2.h"
#include "mlkem_api.h"
