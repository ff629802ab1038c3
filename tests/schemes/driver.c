/* What the harness would give a scheme, for driver.py. Its variables have 64 bits on any target. */
#include <string.h>

#include "crypto_declassify.h"
#include "fips202.h"
#include "randombytes.h"

/* Random bytes are read from this address if it is set, and else are a hash of the count. */
uint64_t random_tape;
uint64_t random_calls;
int64_t random_status;

int randombytes(uint8_t *out, size_t length) {
    if (random_tape) {
        memcpy(out, (const void *)(uintptr_t)random_tape, length);
        random_tape += length;
    } else {
        shake256(out, length, (const uint8_t *)&random_calls, sizeof random_calls);
    }
    random_calls++;
    return (int)random_status;
}

void crypto_declassify(const void *data, unsigned long long length) {
    (void)data;
    (void)length;
}

#ifdef __arm__

__attribute__((naked)) void returned(void) {
    __asm__("bkpt");
}

#else

#include <setjmp.h>

/* A failed assertion must end the test, and not the process that runs the tests. */
static jmp_buf caller;

void __wrap_abort(void) {
    longjmp(caller, 1);
}

typedef uintptr_t word;

/* Returns 0 if the function aborted. One that takes fewer arguments ignores the rest. */
int call_unless_aborted(int *result, int function(word, word, word, word, word, word, word, word),
                        const word a[8]) {
    if (setjmp(caller))
        return 0;
    *result = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    return 1;
}

#endif
