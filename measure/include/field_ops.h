/* What an implementation under fields/<field>/ offers to be checked and timed.
 *
 * Elements cross this interface fully reduced and little-endian, each as long as the `bytes` of
 * field.toml. An operation's name is its meaning, then optionally "/" and the method used:
 *
 *   meaning       load reads         one repeat does                      store writes
 *   add           a, b               a = a + b                            a
 *   mul           a, b               a = a * b                            a
 *   square        a                  a = a * a                            a
 *   invert        a, b               a = 1 / a + b, where 1 / 0 = 0       a
 *   reduce        a, b               a = a * 2^field_wide_shift + b       a
 *   point_double  Px, Py             P = 2P                               Px, Py
 *   point_add     Px, Py, Qx, Qy     P = P + Q                            Px, Py
 *
 * Only run is timed. Each repeat depends on the one before, so the figure is a latency. Inversion
 * adds b so that the chain does not swing between two values, which a branch predictor would learn.
 * Points are never at infinity, and those added are never equal or opposite.
 */
#ifndef FIELD_OPS_H
#define FIELD_OPS_H

struct field_op {
    const char *name;
    void (*load)(const unsigned char *elements);
    void (*run)(long repeats);
    void (*store)(unsigned char *elements);
};

/* Ends with an entry whose name is null. */
extern const struct field_op field_ops[];

/* Needed only with `reduce`: the place where the upper half of a product begins. */
extern const int field_wide_shift;

#endif
