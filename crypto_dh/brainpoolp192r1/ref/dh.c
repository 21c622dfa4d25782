#include "curve_brainpoolp192r1.h"
#include "weierstrass_ref.h"
