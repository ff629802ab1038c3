/* What the harness would give Squirrels on the host, with a generator that tests can set. */
#include "crypto_declassify.h"
#include "fips202.h"
#include "randombytes.h"

static uint64_t counter;

/* Each request adds one. */
int random_counter(void) {
    return (int)counter;
}

void set_random_counter(uint64_t value) {
    counter = value;
}

int randombytes(uint8_t *out, size_t length) {
    shake256(out, length, (const uint8_t *)&counter, sizeof counter);
    counter++;
    return 0;
}

void crypto_declassify(const void *data, unsigned long long length) {
    (void)data;
    (void)length;
}
