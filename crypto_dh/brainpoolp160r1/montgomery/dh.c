#include "curve_brainpoolp160r1.h"
#include "montgomery_field.h"
#include "base_brainpoolp160r1.h"
#include "weierstrass_dh.h"
