#include "modp1024_prime.h"
#include "modp_gmp.h"
#include "modp_dh.h"
