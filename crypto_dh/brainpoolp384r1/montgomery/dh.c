#include "curve_brainpoolp384r1.h"
#include "montgomery_field.h"
#include "base_brainpoolp384r1.h"
#include "weierstrass_dh.h"
