#define DH_LITTLE_ENDIAN
#include "curve_nistp256.h"
#include "weierstrass_ref.h"
