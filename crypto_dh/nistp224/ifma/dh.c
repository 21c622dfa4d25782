#include "p224_int64.h"
#include "p224_base_table.h"
#include "p224_sqrt_table_montgomery.h"
#include "p224_sqrt.h"
#define DH_SQUARE_ROOT_VAR fe_sqrt_var
#include "quad_p224.h"
#include "variable_base_ifma.h"
#include "weierstrass_dh.h"
