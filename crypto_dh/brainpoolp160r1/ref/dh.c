#include "curve_brainpoolp160r1.h"
#include "weierstrass_ref.h"
