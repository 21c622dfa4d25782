#include "curve_nistp521.h"
#include "weierstrass_ref.h"
