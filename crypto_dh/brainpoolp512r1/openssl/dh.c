#define DH_OPENSSL_NID NID_brainpoolP512r1
#include "openssl_ec.h"
