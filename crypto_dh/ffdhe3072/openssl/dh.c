#include "ffdhe3072_prime.h"
#include "modp_openssl.h"
#include "modp_dh.h"
