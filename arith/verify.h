/* Bound assertions. They exist only in the -DVERIFY builds that the tests make. */
#ifndef VERIFY_H
#define VERIFY_H

#ifdef VERIFY
#include <stdio.h>
#include <stdlib.h>

#define VERIFY_CHECK(condition)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: bound broken: %s\n", __FILE__, __LINE__, #condition);          \
            abort();                                                                               \
        }                                                                                          \
    } while (0)
#else
#define VERIFY_CHECK(condition) ((void)0)
#endif

#endif
