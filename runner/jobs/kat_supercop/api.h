#include <stddef.h>
#include <stdint.h>

/* Takes data into the 64-byte state of SUPERCOP's checksum. */
int crypto_checksum(uint8_t *next, const uint8_t *state, const uint8_t *data, size_t length);
