#include "x448.h"
#include "xdh_openssl.h"
