#include "p224_fp.h"
#include "p224_api.h"
