/* Hostile buffers: each lies in pages of its own, among canaries and between guard pages. */
#ifndef BUFFERS_H
#define BUFFERS_H

#include <stddef.h>

enum buffer { BUFFER_SK, BUFFER_PK, BUFFER_OUT, BUFFERS };

enum placement {
    ALIGNED,      /* to 64 bytes */
    MISALIGNED,   /* at an odd address */
    AFTER_GUARD,  /* the byte before it is unmapped */
    BEFORE_GUARD, /* the byte after it is unmapped */
};

void buffers_start(size_t longest);

/* Lays fresh canaries, and returns room for `length` bytes among them. */
unsigned char *buffer_place(enum buffer which, size_t length, enum placement placement);
/* Makes it read-only until the next buffer_place, so that even a write that is undone shows. */
void buffer_seal(enum buffer which);

/* Each replies with a fault line if it finds one. */
void buffer_check_canaries(enum buffer which);
void buffers_explain(const void *faulting_address);

const char *buffer_name(enum buffer which);

#endif
