#include "gf_itoh_tsujii.h"
#define gf_invert gf_invert_itoh_tsujii
