/* The metered flavour: time inside the hash library, and the peak of the heap.
 *
 * The linker's --wrap routes calls through here, so the objects are those of the plain flavour. */
#include <errno.h>
#include <malloc.h>
#include <string.h>

#include "harness.h"

#define CALIBRATION_CALLS 64

static unsigned hash_depth;
static uint64_t hash_start;

void pqrig_meter_reset(void) {
    hash_depth = 0;
    pqrig_current->heap_held = 0;
    pqrig_current->heap = pqrig_current->hash_cycles = pqrig_current->hash_calls = 0;
}

void pqrig_hash_enter(void) {
    if (hash_depth++ == 0) {
        hash_start = pqrig_clock();
    }
}

uintptr_t pqrig_hash_leave(uintptr_t result) {
    if (--hash_depth > 0) {
        return result;
    }
    pqrig_current->hash_cycles += pqrig_clock() - hash_start;
    pqrig_current->hash_calls++;
    return pqrig_current->flags & PQRIG_CLOBBER_SCRATCH ? pqrig_clobber_scratch(result) : result;
}

/* Shows what the bracket itself costs. */
int pqrig_empty_hash_operation(struct pqrig_buffer *buffers) {
    (void)buffers;
    for (int i = 0; i < CALIBRATION_CALLS; i++) {
        pqrig_empty_hash();
    }
    return 0;
}

/* Each block ends in a record of the size asked for. Blocks that the C library allocated for
 * itself have none, which the seal shows. */
struct trailer {
    size_t size;
    uintptr_t seal;
};

static void *trailer_of(void *block) {
    return (uint8_t *)block + malloc_usable_size(block) - sizeof(struct trailer);
}

static size_t forget(void *block) {
    struct trailer trailer;
    if (!block || malloc_usable_size(block) < sizeof trailer) {
        return 0;
    }
    memcpy(&trailer, trailer_of(block), sizeof trailer);
    if (trailer.seal != ~(uintptr_t)block) {
        return 0;
    }
    memset(trailer_of(block), 0, sizeof trailer);
    if (pqrig_current) {
        __atomic_sub_fetch(&pqrig_current->heap_held, (int32_t)trailer.size, __ATOMIC_RELAXED);
    }
    return trailer.size;
}

/* Counts a block, of which the first `kept` bytes are already initialised. */
static void *record(void *block, size_t size, size_t kept) {
    if (!block) {
        return NULL;
    }
    struct trailer trailer = {size, ~(uintptr_t)block};
    memcpy(trailer_of(block), &trailer, sizeof trailer);
    if (pqrig_current) {
        /* Other threads may allocate too. */
        int32_t held =
            __atomic_add_fetch(&pqrig_current->heap_held, (int32_t)size, __ATOMIC_RELAXED);
        if (held > (int64_t)pqrig_current->heap) {
            pqrig_current->heap = (uint64_t)held;
        }
        if ((pqrig_current->flags & PQRIG_PAINT) && kept < size) {
            memset((uint8_t *)block + kept, (int)pqrig_current->fill, size - kept);
        }
    }
    return block;
}

/* Saturates, so that an absurd request still fails. */
static size_t with_trailer(size_t size) {
    return size > SIZE_MAX - sizeof(struct trailer) ? SIZE_MAX : size + sizeof(struct trailer);
}

void *__real_malloc(size_t size);
void *__real_realloc(void *block, size_t size);
void *__real_memalign(size_t alignment, size_t size);
void __real_free(void *block);

void *__wrap_malloc(size_t size) {
    return record(__real_malloc(with_trailer(size)), size, 0);
}

void *__wrap_calloc(size_t count, size_t size) {
    size_t total;
    void *block = __builtin_mul_overflow(count, size, &total) ? NULL : __wrap_malloc(total);
    return block ? memset(block, 0, total) : NULL;
}

void *__wrap_realloc(void *block, size_t size) {
    size_t recorded = forget(block);
    size_t kept = block && !recorded ? size : recorded;
    void *moved = __real_realloc(block, with_trailer(size));
    if (!moved && recorded) {
        record(block, recorded, recorded);
    }
    return record(moved, size, kept);
}

void *__wrap_memalign(size_t alignment, size_t size) {
    return record(__real_memalign(alignment, with_trailer(size)), size, 0);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return __wrap_memalign(alignment, size);
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
    *block = __wrap_memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

void __wrap_free(void *block) {
    forget(block);
    __real_free(block);
}
