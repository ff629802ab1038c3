/* For the counted flavour, in which the compiler puts a call in each basic block. */
#include "port.h"

#define PLACES (1 << 20) /* blocks further apart than this may be taken for one */

static uint64_t blocks;
static uint32_t ranks[PLACES], discovered, newest;

void __sanitizer_cov_trace_pc(void) {
    uint32_t *rank = &ranks[(uintptr_t)__builtin_return_address(0) % PLACES];
    if (!*rank) {
        *rank = ++discovered;
    }
    if (*rank > newest) {
        newest = *rank;
    }
    blocks++;
}

/* With the linker's --wrap, the harness counts blocks in place of cycles. */
uint64_t __wrap_pqrig_counter(void) {
    return blocks;
}

uint32_t pqrig_newest_block(void) {
    uint32_t rank = newest;
    newest = 0;
    return rank;
}
