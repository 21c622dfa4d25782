#define DH_OPENSSL_NID NID_sect283k1
#define DH_COFACTOR 4
#include "openssl_ec.h"
