#include "curve_brainpoolp256r1.h"
#include "montgomery_field.h"
#include "base_brainpoolp256r1.h"
#include "weierstrass_dh.h"
