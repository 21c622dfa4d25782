#define DH_OPENSSL_NID NID_secp521r1
#include "openssl_ec.h"
