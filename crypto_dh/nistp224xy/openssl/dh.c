#include "p224_openssl.h"
