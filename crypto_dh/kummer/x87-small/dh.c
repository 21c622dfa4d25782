#define KUMMER_SMALL_CONSTANTS

#include "x87_kummer.h"
#include "kummer_ladder.h"
#include "kummer_api.h"
