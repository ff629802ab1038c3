#include "memory.h"

#include <stdlib.h>
#include <string.h>

static void allow_direct_access(const Memory *memory, Region *region) {
    bool watched = memory->watch >= (region->writable ? WATCH_EVERYTHING : WATCH_READ_ONLY_REGIONS);
    region->direct_read_size = watched ? 0 : region->size;
    region->direct_write_size = watched || !region->writable || region->code_end ? 0 : region->size;
}

const char *memory_add(Memory *memory, Region region) {
    uint64_t end = (uint64_t)region.base + region.size, total = region.size;
    if (memory->count == MAX_REGIONS)
        return "there are more than 16 regions";
    if (!region.size || region.base % 4 || region.size % 4 || end > UINT32_MAX)
        return "a region must be whole words within the address space";
    if (region.bank > UINT8_MAX || region.read_latency > UINT8_MAX)
        return "a bank's number and its latency must be under 256";
    for (const Region *other = memory->regions; other < memory->regions + memory->count; other++) {
        if (region.base < other->base + other->size && other->base < end)
            return "it overlaps another region";
        total += other->size;
    }
    if (total > MAX_MEMORY_BYTES)
        return "the regions add up to more than 256 MiB";
    if (!(region.bytes = calloc(region.size, 1)))
        return "the host is out of memory";
    allow_direct_access(memory, &region);
    for (unsigned reads = 0; reads < 2; reads++)
        for (Overlap overlap = 0; overlap < OVERLAP_COUNT; overlap++)
            for (unsigned same_bank = 0; same_bank < 2; same_bank++)
                region.bank_cycles[reads][overlap][same_bank] =
                    bank_cycles(overlap, same_bank, reads ? region.read_latency : 0);
    memory->regions[memory->count++] = region;
    return NULL;
}

Region *region_at(Memory *memory, uint32_t address) {
    for (Region *region = memory->regions; region < memory->regions + memory->count; region++)
        if (address - region->base < region->size)
            return region;
    return NULL;
}

/* How many of `size` bytes from `address` lie in the region that holds the first. */
static uint32_t share(const Region *region, uint32_t address, uint32_t size) {
    uint32_t room = region->base + region->size - address;
    return size < room ? size : room;
}

bool memory_covers(Memory *memory, uint32_t address, uint32_t size, bool must_be_writable) {
    for (uint32_t done = 0; done < size;) {
        const Region *region = region_at(memory, address + done);
        if (!region || (must_be_writable && !region->writable))
            return false;
        done += share(region, address + done, size - done);
    }
    return true;
}

void memory_read(Memory *memory, uint32_t address, void *out, uint32_t size) {
    for (uint32_t done = 0, count; done < size; done += count) {
        const Region *region = region_at(memory, address + done);
        count = share(region, address + done, size - done);
        memcpy((uint8_t *)out + done, region->bytes + (address + done - region->base), count);
    }
}

bool memory_write(Memory *memory, uint32_t address, const void *in, uint32_t size) {
    bool changes_code = false;
    for (uint32_t done = 0, count; done < size; done += count) {
        Region *region = region_at(memory, address + done);
        uint32_t offset = address + done - region->base;
        count = share(region, address + done, size - done);
        memcpy(region->bytes + offset, (const uint8_t *)in + done, count);
        changes_code |= offset < region->code_end && offset + count > region->code_start;
    }
    return changes_code;
}

bool memory_fetch(Memory *memory, uint32_t address, uint16_t *halfword) {
    Region *region = region_at(memory, address);
    if (!region || !region->executable)
        return false;
    uint32_t offset = address - region->base; /* even, so the second byte is there too */
    memcpy(halfword, region->bytes + offset, 2);
    if (!region->code_end || offset < region->code_start)
        region->code_start = offset;
    if (offset + 2 > region->code_end)
        region->code_end = offset + 2;
    region->direct_write_size = 0;
    return true;
}

void memory_forget_code(Memory *memory) {
    for (Region *region = memory->regions; region < memory->regions + memory->count; region++) {
        region->code_start = region->code_end = 0;
        allow_direct_access(memory, region);
    }
}

void memory_watch(Memory *memory, Watch watch) {
    memory->watch = watch;
    for (Region *region = memory->regions; region < memory->regions + memory->count; region++)
        allow_direct_access(memory, region);
}
