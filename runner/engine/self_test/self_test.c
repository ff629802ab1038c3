#include "api.h"

int sum(unsigned char *total, const unsigned char *secret) {
    *total = secret[0] + secret[1];
    return 0;
}

/* Takes an address from a secret, which taint tracking must report. */
int leak(unsigned char *entry, const unsigned char *secret) {
    static volatile unsigned char table[256];
    *entry = table[secret[0]];
    return 0;
}
