#include "curve_brainpoolp512r1.h"
#include "montgomery_field.h"
#include "base_brainpoolp512r1.h"
#include "weierstrass_dh.h"
