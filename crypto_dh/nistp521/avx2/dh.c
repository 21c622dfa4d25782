#include "p521_avx2.h"
#include "base_nistp521_avx2.h"
#include "weierstrass_dh.h"
