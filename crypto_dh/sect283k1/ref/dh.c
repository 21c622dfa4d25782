#include "sect283k1_params.h"
#include "binary_ref.h"
