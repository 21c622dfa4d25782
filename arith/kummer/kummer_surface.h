/* The Gaudry-Schost surface, whose identity is (11 : -22 : -19 : -3).
 * Its dual is H(identity) = (-33 : 11 : 17 : 49), where H is the Hadamard transform.
 * tests/arith/test_kummer.py derives every constant but the base point from the identity. */
#ifndef KUMMER_SURFACE_H
#define KUMMER_SURFACE_H

#include <stdint.h>

enum { KUMMER_SCALAR_BITS = 251 };

/* The smallest integers in the proportions 1/identity and 1/dual. */
static const int32_t kummer_over_identity[4] = {-114, 57, 66, 418};
static const int32_t kummer_over_dual[4] = {-833, 2499, 1617, 561};

/* Points in the form that is sent: x/y, x/z, x/t, as little-endian words. */
static const uint64_t kummer_identity[6] = {0xffffffffffffffff, 0x3fffffffffffffff,
                                            0x6bca1af286bca1ae, 0x4a1af286bca1af28,
                                            0x5555555555555551, 0x5555555555555555};
static const uint64_t kummer_dual[6] = {0xfffffffffffffffc, 0x7fffffffffffffff, 0x0f0f0f0f0f0f0f0d,
                                        0x0f0f0f0f0f0f0f0f, 0xac687d6343eb1a1e, 0x56343eb1a1f58d0f};
static const uint64_t kummer_base[6] = {6, 0, 0x56c7af4d6b1e3068, 0x6b373971f8a71f9d, 1, 0};

#endif
