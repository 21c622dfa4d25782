#include "ec2n155_params.h"
#include "binary_ref.h"
