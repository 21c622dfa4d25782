#include "curve_brainpoolp256r1.h"
#include "weierstrass_ref.h"
