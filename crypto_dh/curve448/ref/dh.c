#include "x448.h"
#include "xdh_ref.h"
#include "xdh_api.h"
