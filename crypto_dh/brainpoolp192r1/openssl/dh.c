#define DH_OPENSSL_NID NID_brainpoolP192r1
#include "openssl_ec.h"
