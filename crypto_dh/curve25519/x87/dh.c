#include "x25519.h"
#include "x87_curve25519.h"
#include "xdh_ladder_base.h"
#include "xdh_api.h"
