#define DH_OPENSSL_NID NID_brainpoolP384r1
#include "openssl_ec.h"
