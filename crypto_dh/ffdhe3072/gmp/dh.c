#include "ffdhe3072_prime.h"
#include "modp_gmp.h"
#include "modp_dh.h"
