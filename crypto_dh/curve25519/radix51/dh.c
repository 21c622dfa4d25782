#include "x25519.h"
#include "f25519_radix51.h"
#include "xdh_ladder_base.h"
#include "xdh_api.h"
