/* Constants of y^2 = x^3 - 3x + b modulo p = 2^224 - 2^96 + 1, as little-endian words. */
#ifndef P224_CURVE_H
#define P224_CURVE_H

#include <stdint.h>

static const uint64_t p224_p[4] = {1, 0xffffffff00000000, 0xffffffffffffffff, 0xffffffff};
static const uint64_t p224_b[4] = {0x270b39432355ffb4, 0x5044b0b7d7bfd8ba, 0x0c04b3abf5413256,
                                   0xb4050a85};

/* The base point: x is 28 newlines, and y the smaller root. */
static const uint64_t p224_base_x[4] = {0x0a0a0a0a0a0a0a0a, 0x0a0a0a0a0a0a0a0a, 0x0a0a0a0a0a0a0a0a,
                                        0x0a0a0a0a};
static const uint64_t p224_base_y[4] = {0x252641ee50e0f2d0, 0x47628cea14012b21, 0xcf9d31232f8d919a,
                                        0x6c710ed3};

#endif
