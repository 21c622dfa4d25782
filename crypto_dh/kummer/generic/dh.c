#include "kummer_field_int64.h"
#include "kummer_ladder.h"
#include "kummer_api.h"
