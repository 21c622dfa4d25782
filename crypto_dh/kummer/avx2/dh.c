#include "kummer_avx2.h"
#include "kummer_api.h"
