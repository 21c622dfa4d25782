#include "modp1024_prime.h"
#include "modp_gmp_sec.h"
#include "modp_dh.h"
