#include "x86.h"

#include <string.h>

uint8_t *x86_cursor;

static void put(uint64_t value, unsigned bytes) {
    memcpy(x86_cursor, &value, sizeof value); /* the excess is overwritten, or never run */
    x86_cursor += bytes;
}

static bool fits_byte(int32_t value) { return value == (int8_t)value; }

__attribute__((noinline)) void x86(unsigned opcode, HostRegister reg, Place place) {
    unsigned rex = !!(opcode & X_64) << 3 | reg / 8 << 2 | place.base / 8;
    unsigned mode = !place.memory ? 3 : !place.offset ? 0 : fits_byte(place.offset) ? 1 : 2;
    put(0x66, !!(opcode & X_16));
    put(0x40 | rex, rex != 0);
    put(0x0F, !!(opcode & 0xFF00));
    put(opcode, 1);
    put(mode << 6 | reg % 8 << 3 | place.base % 8, 1);
    put(place.offset, mode == 2 ? 4 : mode == 1);
}

/* For the opcodes that take some of their meaning from the register's field. */
static void extended(unsigned opcode, unsigned extension, Place place, uint32_t constant,
                     unsigned bytes) {
    x86(opcode, extension, place);
    put(constant, bytes);
}

void x86_constant(unsigned opcode, Place place, uint32_t constant) {
    bool small = fits_byte(constant);
    extended((small ? 0x83 : 0x81) | (opcode & X_64), opcode / 8 % 8, place, constant,
             small ? 1 : 4);
}

void x86_add(Place place, uint32_t constant) {
    if (constant)
        x86_constant(X_ADD, place, constant);
}

void x86_set(Place place, uint32_t constant) { extended(0xC7, 0, place, constant, 4); }
void x86_set_8(Place place, uint8_t constant) { extended(0xC6, 0, place, constant, 1); }
void x86_compare_8(Place place, uint8_t constant) { extended(0x80, 7, place, constant, 1); }
void x86_test_8(Place place, uint8_t mask) { extended(0xF6, 0, place, mask, 1); }
void x86_not(HostRegister reg) { extended(0xF7, 2, in(reg), 0, 0); }
void x86_complement_carry(void) { put(0xF5, 1); }

void x86_set_64(HostRegister reg, uint64_t constant) {
    put(0x48 | reg / 8, 1);
    put(0xB8 | reg % 8, 1);
    put(constant, 8);
}

void x86_push(HostRegister reg) {
    put(0x41, reg / 8);
    put(0x50 | reg % 8, 1);
}

void x86_pop(HostRegister reg) {
    put(0x41, reg / 8);
    put(0x58 | reg % 8, 1);
}

void x86_swap_bytes(HostRegister reg) {
    put(0x41, reg / 8);
    put(0x0F, 1);
    put(0xC8 | reg % 8, 1);
}

void x86_shift(unsigned shift, HostRegister reg, unsigned amount) {
    if (amount)
        extended(0xC1 | (shift & X_64), shift % 8, in(reg), amount, 1);
}

void x86_shift_by_cl(unsigned shift, HostRegister reg) {
    extended(0xD3 | (shift & X_64), shift % 8, in(reg), 0, 0);
}

void x86_jump(HostCondition condition, const uint8_t *target) {
    put(0x0F, condition != IF_ALWAYS);
    put(condition == IF_ALWAYS ? 0xE9 : 0x80 | condition, 1);
    put(target - (x86_cursor + 4), 4);
}

void x86_jump_through(Place place) { extended(0xFF, 4, place, 0, 0); }

uint8_t *x86_skip(HostCondition condition) {
    put(0x70 | condition, 2);
    return x86_cursor;
}

void x86_end_skip(uint8_t *skip) { skip[-1] = x86_cursor - skip; }
