#include "kummer_ifma.h"
#include "kummer_api.h"
