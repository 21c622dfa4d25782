#include "rns_constants.h"

#include "rns_dh.h"
