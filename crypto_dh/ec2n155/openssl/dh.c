#define DH_OPENSSL_NID NID_ipsec3
#include "openssl_ec.h"
