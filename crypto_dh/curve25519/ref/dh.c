#include "x25519.h"
#include "xdh_ref.h"
#include "xdh_api.h"
