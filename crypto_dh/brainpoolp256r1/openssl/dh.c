#define DH_OPENSSL_NID NID_brainpoolP256r1
#include "openssl_ec.h"
