#include "x25519.h"
#include "xdh_openssl.h"
