/* Diffie-Hellman on the RNS coprocessor: the host's side, which only moves and compares words.
 *
 * The routines run in the order of sequence() in src/dhbench/rns/program.py. The curve's order
 * must be prime and as long as p, which fills its last byte. Constant time is not claimed.
 */
#ifndef RNS_DH_H
#define RNS_DH_H

#include "crypto_dh.h"
#include "randombytes.h"
#include "rns_sequencer.h"

#include <stdbool.h>

#define RNS_BYTES (RNS_BITS / 8)

static unsigned bit_of(const unsigned char big_endian[RNS_BYTES], size_t position) {
    return big_endian[RNS_BYTES - 1 - position / 8] >> (position % 8) & 1;
}

static void host_decode(uint64_t words[RNS_WORDS_OUT], const unsigned char bytes[RNS_BYTES]) {
    memset(words, 0, RNS_WORDS_OUT * sizeof *words);
    for (size_t i = 0; i < RNS_BITS; i++)
        words[i / RNS_WIDTH] |= (uint64_t)bit_of(bytes, i) << (i % RNS_WIDTH);
}

static void host_encode(unsigned char bytes[RNS_BYTES], const uint64_t words[RNS_WORDS_OUT]) {
    memset(bytes, 0, RNS_BYTES);
    for (size_t i = 0; i < RNS_BITS; i++)
        bytes[RNS_BYTES - 1 - i / 8] |= (words[i / RNS_WIDTH] >> (i % RNS_WIDTH) & 1) << (i % 8);
}

/* Returns whether a < b. */
static bool host_subtract(uint64_t difference[RNS_WORDS_OUT], const uint64_t a[RNS_WORDS_OUT],
                          const uint64_t b[RNS_WORDS_OUT]) {
    uint64_t borrow = 0;
    for (size_t i = 0; i < RNS_WORDS_OUT; i++) {
        uint64_t word = a[i] - b[i] - borrow;
        difference[i] = word & RNS_WORD_MASK;
        borrow = word >> 63;
    }
    return borrow;
}

/* Leaves the register `result`, fully reduced, in the output. Returns whether it is nonzero. */
static bool convert_out(rns_machine *machine) {
    rns_run(machine, &rns_convert_out);
    uint64_t less_p[RNS_WORDS_OUT];
    if (!host_subtract(less_p, machine->output, rns_prime))
        memcpy(machine->output, less_p, sizeof less_p);
    uint64_t any = 0;
    for (size_t i = 0; i < RNS_WORDS_OUT; i++)
        any |= machine->output[i];
    return any != 0;
}

/* Returns whether the point is fully reduced and on the curve. */
static bool load_peer(rns_machine *machine, const unsigned char pk[2 * RNS_BYTES]) {
    for (size_t i = 0; i < 2; i++) {
        uint64_t unused[RNS_WORDS_OUT];
        host_decode(machine->input[i], pk + i * RNS_BYTES);
        if (!host_subtract(unused, machine->input[i], rns_prime))
            return false;
    }
    rns_run(machine, &rns_convert_in);
    rns_run(machine, &rns_curve_equation);
    return !convert_out(machine);
}

/* In hardware this only changes which registers the next step addresses. */
static void swap_registers(rns_machine *machine, size_t one, size_t other) {
    rns_value kept = machine->registers[one];
    machine->registers[one] = machine->registers[other];
    machine->registers[other] = kept;
}

static void swap_points_if(rns_machine *machine, unsigned bit) {
    if (bit) {
        swap_registers(machine, REG_XP, REG_XQ);
        swap_registers(machine, REG_ZP, REG_ZQ);
    }
}

/* Leaves k and k + 1 times the loaded point in P and Q. Returns whether P is finite. */
static bool ladder(rns_machine *machine, const unsigned char k[RNS_BYTES]) {
    rns_run(machine, &rns_ladder_start);
    unsigned swapped = 0;
    for (size_t i = RNS_BITS; i-- > 0;) {
        swap_points_if(machine, swapped ^ bit_of(k, i));
        swapped = bit_of(k, i);
        rns_run(machine, &rns_ladder_step);
    }
    swap_points_if(machine, swapped);
    rns_run(machine, &rns_take_z);
    return convert_out(machine);
}

/* Inverts the register `power`, and writes xp over it. */
static void write_abscissa(unsigned char out[RNS_BYTES], rns_machine *machine) {
    for (size_t i = 0; i < RNS_BITS; i++) {
        bool set = rns_prime_less_two[i / RNS_WIDTH] >> (i % RNS_WIDTH) & 1;
        rns_run(machine, set ? &rns_multiply_square : &rns_square);
    }
    rns_run(machine, &rns_affine_x);
    convert_out(machine);
    host_encode(out, machine->output);
}

int crypto_dh_keypair(unsigned char *pk, unsigned char *sk) {
    rns_machine machine;
    randombytes(sk, RNS_BYTES);
    rns_reset(&machine);
    memcpy(machine.input, rns_generator, sizeof machine.input);
    rns_run(&machine, &rns_convert_in);
    if (!ladder(&machine, sk)) {
        memset(pk, 0, CRYPTO_PUBLICKEYBYTES);
        return -1;
    }
    rns_run(&machine, &rns_recover_y);
    write_abscissa(pk, &machine);
    rns_run(&machine, &rns_affine_y);
    if (!convert_out(&machine)) {
        /* No point has y = 0. The denominator vanished, so (k + 1)G is infinite and kG = -G. */
        host_encode(pk, rns_generator[0]);
        host_subtract(machine.output, rns_prime, rns_generator[1]);
    }
    host_encode(pk + RNS_BYTES, machine.output);
    return 0;
}

int crypto_dh(unsigned char *out, const unsigned char *pk, const unsigned char *sk) {
    rns_machine machine;
    rns_reset(&machine);
    if (!load_peer(&machine, pk) || !ladder(&machine, sk)) {
        memset(out, 0, CRYPTO_BYTES);
        return -1;
    }
    write_abscissa(out, &machine);
    return 0;
}

#endif
