#include "curve_brainpoolp384r1.h"
#include "weierstrass_ref.h"
