/* Makes the harness's generator OpenSSL's own. Defining RAND_bytes would not do, since BN_rand
 * and the like draw from within the library. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/rand.h>

#include "harness.h"

static int draw(unsigned char *out, int length) {
    pqrig_random(out, (size_t)length);
    return 1;
}

static int is_seeded(void) {
    return 1;
}

__attribute__((constructor)) static void replace_generator(void) {
    static const RAND_METHOD method = {.bytes = draw, .pseudorand = draw, .status = is_seeded};
    RAND_set_rand_method(&method);
}
