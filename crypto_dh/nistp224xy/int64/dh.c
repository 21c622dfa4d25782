#include "p224_int64.h"
#include "p224_base_table.h"
#include "weierstrass_dh.h"
