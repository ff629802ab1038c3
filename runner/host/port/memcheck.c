/* In the traced flavour, secret memory is what Memcheck holds to be undefined. */
#include "valgrind/memcheck.h"
#include "harness.h"

void pqrig_classify(const void *data, size_t length) {
    (void)VALGRIND_MAKE_MEM_UNDEFINED(data, length);
}

void crypto_declassify(const void *data, unsigned long long length) {
    (void)VALGRIND_MAKE_MEM_DEFINED(data, length);
}
