/* NGCC's generator. A scheme draws its coins from drng_algorithm, which the framework defines.
 * It may also seed generators of its own, and those stay the package's. */
#include "harness.h"

__attribute__((weak)) uint64_t drng_algorithm[32];

int __real_get_random_number(void *generator, uint8_t *out, unsigned long long bits)
    __attribute__((weak));

int __wrap_get_random_number(void *generator, uint8_t *out, unsigned long long bits) {
    if (generator != drng_algorithm) {
        return __real_get_random_number(generator, out, bits);
    }
    size_t length = (size_t)((bits + 7) / 8);
    pqrig_random(out, length);
    if (bits % 8) { /* a byte fills from its top bit down */
        out[length - 1] &= (uint8_t)(0xff00 >> bits % 8);
    }
    return 0;
}
