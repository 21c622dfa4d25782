#include "modp1024_prime.h"
#include "modp_openssl.h"
#include "modp_dh.h"
