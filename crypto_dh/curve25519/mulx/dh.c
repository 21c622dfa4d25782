#include "x25519.h"
#include "f25519_mulx.h"
#include "x25519_table.h"
#include "xdh_comb.h"

#define LADDER_STEPS CRYPTO_SHARED_NAMESPACE(f25519_ladder)
#include "xdh_ladder_kernel.h"
#include "xdh_api.h"
