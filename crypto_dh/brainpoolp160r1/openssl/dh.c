#define DH_OPENSSL_NID NID_brainpoolP160r1
#include "openssl_ec.h"
