#include "p521_ifma.h"
#include "base_nistp521_ifma.h"
#include "weierstrass_dh.h"
