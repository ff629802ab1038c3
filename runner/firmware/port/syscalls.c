/* What newlib asks of a system: a heap, and somewhere to print. Its libnosys refuses the
 * rest. All are weak, since an implementation may bring its own. */
#include <errno.h>
#include <malloc.h>

#include "port.h"

#define WEAK __attribute__((weak))

/* For the frames of malloc itself, and of whatever first uses the block. */
#define STACK_MARGIN_BYTES 64

WEAK void *_sbrk(ptrdiff_t growth) {
    uint8_t *end = pqrig_port.heap_end;
    uint8_t *limit = (uint8_t *)__builtin_frame_address(0) - STACK_MARGIN_BYTES;
    if (pqrig_port.stack_bottom < limit) {
        limit = pqrig_port.stack_bottom;
    }
    if (growth > limit - end) {
        pqrig_port.heap_shortfall = (uint32_t)growth - (uint32_t)(limit - end);
        errno = ENOMEM;
        return (void *)-1;
    }
    pqrig_port.heap_end = end + growth;
    if (pqrig_port.heap_end > pqrig_port.heap_peak) {
        pqrig_port.heap_peak = pqrig_port.heap_end;
    }
    PQRIG_STOP_IF_SIMULATED(PQRIG_HEAP);
    return end;
}

/* newlib's aligned_alloc calls it, but newlib does not have it. */
WEAK int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

WEAK int _write(int file, const void *data, size_t length) {
    (void)file;
    pqrig_print_stream(data, length);
    return (int)length;
}
