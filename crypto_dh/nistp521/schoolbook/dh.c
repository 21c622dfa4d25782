#include "p521_schoolbook.h"
#include "base_nistp521.h"
#include "weierstrass_dh.h"
