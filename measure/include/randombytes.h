#ifndef RANDOMBYTES_H
#define RANDOMBYTES_H

#ifdef __cplusplus
extern "C" {
#endif

void randombytes(unsigned char *out, unsigned long long length);

#ifdef __cplusplus
}
#endif

#endif
