#include "curve_brainpoolp192r1.h"
#include "montgomery_field.h"
#include "base_brainpoolp192r1.h"
#include "weierstrass_dh.h"
