#include "steps.h"

#include <string.h>

#include "course.h"
#include "shadow.h"
#include "values.h"

enum { MOST_FREED = 1 << 24 };

struct step steps[MOST_STEPS];
_Alignas(VECTOR_BYTES) struct file file;

/* Not every rule needs all three. */
#define RULE(name)                                                                                 \
    static uint64_t name(__attribute__((unused)) struct step *step,                                \
                         __attribute__((unused)) uint64_t held,                                    \
                         __attribute__((unused)) unsigned char *log)

static uint64_t word(const unsigned char *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static void set_word(unsigned char *bytes, uint64_t value) {
    memcpy(bytes, &value, sizeof value);
}

static uint64_t taint_at(size_t offset) {
    return word(file.taint + offset);
}

static uint64_t value_at(size_t offset) {
    return word(file.values + offset);
}

static uint64_t all(uint64_t bits) {
    return 0 - (uint64_t)(bits != 0);
}

static inline uint64_t any(const unsigned char *bytes, size_t size) {
    uint64_t bits = 0;
    size_t i = 0;
    for (; i + 8 <= size; i += 8)
        bits |= word(bytes + i);
    for (; i < size; i++)
        bits |= bytes[i];
    return bits;
}

/* Also reports the step if a secret went into the address. */
static inline uint64_t address_of(struct step *step, uint64_t *secret) {
    uint64_t index = value_at(step->index), index_taint = taint_at(step->index);
    if (step->index_bytes == 4) {
        index = (uint64_t)(int64_t)(int32_t)index;
        index_taint = (uint32_t)index_taint;
    }
    uint64_t address = step->value + value_at(step->base) + index * step->scale;
    *secret = taint_at(step->base) | index_taint;
    if (*secret)
        observe(course_hit(step), address, progress.clock);
    return address;
}

static void store_byte(const struct step *step, uint64_t address, unsigned char byte) {
    *shadow_at(address) = byte;
    if (byte)
        shadow_sign(address, 1, writer_of(step));
}

RULE(load) {
    uint64_t secret, address = address_of(step, &secret);
    if (secret)
        memset(file.taint + step->to, 0xff, step->size);
    else if (step->size <= shadow_room(address))
        memcpy(file.taint + step->to, shadow_at(address), step->size);
    else
        for (size_t i = 0; i < step->size; i++)
            file.taint[step->to + i] = *shadow_at(address + i);
    return held;
}

RULE(store) {
    uint64_t secret, address = address_of(step, &secret);
    const unsigned char *from = file.taint + step->from;
    if (step->size > shadow_room(address)) {
        for (size_t i = 0; i < step->size; i++)
            store_byte(step, address + i, from[i]);
        return held;
    }
    memcpy(shadow_at(address), from, step->size);
    /* A public byte beside a secret one is not its writer. */
    if (step->size >= 8 || any(from, step->size))
        shadow_sign(address, step->size, writer_of(step));
    return held;
}

/* `base` holds the count before the instruction, and `index` after it. */
RULE(repeat) {
    uint64_t length = (value_at(step->base) - value_at(step->index)) * step->size;
    uint64_t to = value_at(step->to), from = value_at(step->from);
    if (step->code == SCAN_STRING)
        return held | (uint64_t)shadow_any(from, length);
    for (uint64_t i = 0; i < length; i += step->size) {
        unsigned char element[8] = {0};
        for (size_t j = 0; j < step->size; j++)
            element[j] =
                step->code == MOVE_STRING ? *shadow_at(from + i + j) : file.taint[step->from + j];
        for (size_t j = 0; j < step->size; j++)
            store_byte(step, to + i + j, element[j]);
    }
    return held;
}

RULE(logged) {
    memcpy(file.values + step->to, log, step->size);
    return held;
}

RULE(get) {
    return taint_at(step->from) & step->value;
}

RULE(also) {
    return held | (taint_at(step->from) & step->value);
}

RULE(also_all) {
    return held | all(taint_at(step->from) & step->value);
}

RULE(also_if_zero) {
    return value_at(step->base) & step->value ? held : held | taint_at(step->from);
}

RULE(also_any) {
    return held | any(file.taint + step->from, step->size);
}

RULE(shift_left) {
    return held << step->size;
}

RULE(shift_right) {
    return held >> step->size;
}

RULE(shift_signed) {
    return (uint64_t)((int64_t)held >> step->size);
}

RULE(put) {
    set_word(file.taint + step->to, (taint_at(step->from) & ~step->value) | (held & step->value));
    return held;
}

RULE(put_all) {
    put(step, all(held), log);
    return held;
}

RULE(put_flags) {
    uint64_t kept = taint_at(step->to) & ~(step->value >> 32);
    set_word(file.taint + step->to, kept | (all(held) & (uint32_t)step->value));
    return held;
}

RULE(spread) {
    memset(file.taint + step->to, held ? 0xff : 0, step->size);
    return held;
}

RULE(copy) {
    memmove(file.taint + step->to, file.taint + step->from, step->size);
    return held;
}

RULE(copy_wide) {
    for (size_t i = 0; i < VECTOR_BYTES; i += 8)
        set_word(file.taint + step->to + i, i < step->size ? taint_at(step->from + i) : 0);
    return held;
}

RULE(either) {
    for (size_t i = 0; i < step->size; i += 8)
        set_word(file.taint + step->to + i, taint_at(step->from + i) | taint_at(step->base + i));
    return held;
}

RULE(or_where) {
    for (size_t i = 0; i < step->size; i += 8) {
        uint64_t added = taint_at(step->from + i) & (value_at(step->base + i) ^ step->value);
        set_word(file.taint + step->to + i, taint_at(step->to + i) | added);
    }
    return held;
}

/* Taints the whole of each lane that has any taint. `value` has the top bit of every lane. */
RULE(fill_lanes) {
    for (size_t i = 0; i < step->size; i += 8) {
        uint64_t bits = taint_at(step->to + i), low = ~step->value;
        uint64_t tops = (((bits & low) + low) | bits) & step->value;
        set_word(file.taint + step->to + i, tops | (tops - (tops >> (8 * step->scale - 1))));
    }
    return held;
}

RULE(blend) {
    uint64_t mask = value_at(step->base);
    for (size_t start = 0, lane = 0; start < step->size; start += step->scale, lane++)
        for (size_t i = start; i < start + step->scale && i < step->size; i++)
            if (mask == BLOTTED)
                file.taint[step->to + i] |= file.taint[step->from + i];
            else if (mask >> lane & 1)
                file.taint[step->to + i] = file.taint[step->from + i];
    return held;
}

RULE(check) {
    struct site *site = held ? course_hit(step) : 0;
    for (size_t i = 0; site && i < step->size; i += 8)
        observe(site, value_at(step->base + i), progress.clock);
    return held;
}

RULE(check_path) {
    if (progress.depth < progress.shallowest_choice)
        progress.shallowest_choice = progress.depth;
    if (held)
        progress.undecided = course_hit(step);
    return held;
}

RULE(note) {
    step->site |= held != 0;
    set_word(file.taint + step->to, taint_at(step->to) | all(held));
    return held;
}

RULE(call) {
    course_call(step->value);
    return held;
}

RULE(leave) {
    if (value_at(step->base) >= progress.muted_stack)
        progress.muted_stack = 0;
    progress.may_return = 1;
    return held;
}

RULE(jump) {
    progress.may_return = 1;
    return held;
}

RULE(mute) {
    if (!progress.muted_stack)
        progress.muted_stack = value_at(step->base);
    return held;
}

/* A conditional move. With a public condition, the result has only the taint of what it chose. */
RULE(choose) {
    uint64_t kept = taint_at(step->from) & step->value, moved = taint_at(step->base) & step->value;
    if (!held && kept != moved && word(log) != BLOTTED)
        return word(log) ? moved : kept;
    set_word(log, BLOTTED);
    return held | kept | moved;
}

RULE(operand) {
    for (size_t i = 0; i < step->size; i += 8) {
        uint64_t used = step->size - i < 8 ? (UINT64_C(1) << 8 * (step->size - i)) - 1 : all(1);
        set_word(log + i, held ? word(log + i) & used : BLOTTED);
        if (held)
            observe(course_site(step), word(log + i), progress.clock);
    }
    return held;
}

RULE(blot) {
    if (held)
        set_word(log - 8, BLOTTED);
    return held;
}

RULE(note_value) {
    values_note(&watched[step->value], log, step->size);
    return held;
}

RULE(clear_public) {
    struct watched *instruction = &watched[step->value];
    if (step->size * instruction->runs >= instruction->mask_bytes)
        return held;
    const unsigned char *public_bits = instruction->public_bits + step->size * instruction->runs++;
    for (size_t i = 0; i < step->size; i++) {
        if (!progress.first_public && file.taint[step->to + i] & public_bits[i])
            progress.first_public = progress.clock;
        file.taint[step->to + i] &= ~public_bits[i];
    }
    return held;
}

/* glibc keeps a block's size, with three flags, in the word before it. */
RULE(freed) {
    uint64_t start = value_at(step->base), size = value_at(step->index) / 8 * 8;
    if (start && size > 8 && size < MOST_FREED)
        shadow_free(start, size - 8);
    return held;
}

step_rule *rule_for(const struct step *step) {
    static step_rule *const rules[] = {
        [LOGGED] = logged,
        [GET] = get,
        [ALSO] = also,
        [ALSO_ALL] = also_all,
        [ALSO_IF_ZERO] = also_if_zero,
        [ANY] = also_any,
        [SHIFT_LEFT] = shift_left,
        [SHIFT_RIGHT] = shift_right,
        [SHIFT_SIGNED] = shift_signed,
        [PUT] = put,
        [PUT_ALL] = put_all,
        [SPREAD] = spread,
        [COPY] = copy,
        [COPY_WIDE] = copy_wide,
        [OR] = either,
        [LANES] = fill_lanes,
        [BLEND] = blend,
        [LOAD] = load,
        [STORE] = store,
        [MOVE_STRING] = repeat,
        [FILL_STRING] = repeat,
        [SCAN_STRING] = repeat,
        [CHECK] = check,
        [CHECK_PATH] = check_path,
        [NOTE] = note,
        [CALL] = call,
        [RETURN] = leave,
        [MUTE] = mute,
        [PUT_FLAGS] = put_flags,
        [JUMP] = jump,
        [CHOOSE] = choose,
        [OPERAND] = operand,
        [BLOT] = blot,
        [VALUE] = note_value,
        [PUBLIC] = clear_public,
        [FREED] = freed,
        [OR_WHERE] = or_where,
    };
    return rules[step->code];
}

size_t bytes_logged_for(const struct step *step) {
    switch (step->code) {
    case LOGGED:
    case VALUE:
        return step->size;
    case OPERAND:
        return (step->size + 7U) & ~7U;
    case CHOOSE:
        return 8;
    default:
        return 0;
    }
}
