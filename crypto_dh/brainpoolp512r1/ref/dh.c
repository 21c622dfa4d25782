#include "curve_brainpoolp512r1.h"
#include "weierstrass_ref.h"
