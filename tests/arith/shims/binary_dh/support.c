/* Leaves the secret key as the test set it. */
void randombytes(unsigned char *out, unsigned long long length) {
    (void)out, (void)length;
}

void crypto_declassify(void *bytes, unsigned long long length) {
    (void)bytes, (void)length;
}
