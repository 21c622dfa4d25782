/* A ladder over the floating-point field, so that its bounds are asserted in use. */
#include "x87_kummer.h"
#include "kummer_ladder.h"

void multiply(unsigned char *out, const unsigned char *peer, const unsigned char *scalar) {
    kummer_multiply(out, peer, scalar);
}
