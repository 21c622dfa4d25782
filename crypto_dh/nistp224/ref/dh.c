#include "p224_ref.h"
