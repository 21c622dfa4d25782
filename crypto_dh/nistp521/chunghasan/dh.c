#include "p521_chunghasan.h"
#include "base_nistp521.h"
#include "weierstrass_dh.h"
