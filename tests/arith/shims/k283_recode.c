#include "k283_recode.h"

void recode(int8_t *digits, const uint64_t *k) {
    tau_recode(digits, k);
}
