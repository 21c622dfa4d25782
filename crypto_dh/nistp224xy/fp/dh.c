#include "p224_fp.h"
#include "p224_fp_api.h"
