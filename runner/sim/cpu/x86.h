/* An assembler for as much of x86-64 as native.c needs. All of it is in every x86-64 processor.
 * The encodings are those of Intel's Software Developer's Manual, volume 2. */
#pragma once

#include "insn.h"

typedef enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RBP = 5,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15
} HostRegister;

/* A register, or the memory at an offset from one that is not RBP, R12 or R13. Only the first four
 * registers can be used as bytes. */
typedef struct {
    uint8_t base;
    bool memory;
    int32_t offset;
} Place;

INLINE Place in(HostRegister reg) { return (Place){reg, false, 0}; }
INLINE Place at(HostRegister base, int32_t offset) { return (Place){base, true, offset}; }

/* Operands have 32 bits, unless one of these is added to the opcode. */
enum { X_64 = 1 << 16, X_16 = 1 << 17 };

// clang-format off
/* A register gets the result, but for a store. The first eight also take constants. */
typedef enum {
    X_ADD = 0x03, X_OR = 0x0B, X_ADC = 0x13, X_SBB = 0x1B,
    X_AND = 0x23, X_SUB = 0x2B, X_XOR = 0x33, X_CMP = 0x3B,
    X_STORE_8 = 0x88, X_STORE = 0x89, X_LOAD = 0x8B, X_LEA = 0x8D,
    X_LOAD_U8 = 0x0FB6, X_LOAD_U16 = 0x0FB7, X_LOAD_S8 = 0x0FBE, X_LOAD_S16 = 0x0FBF,
    X_LOAD_S32 = 0x63 | X_64, X_IMUL = 0x0FAF, X_LOAD_IF = 0x0F40, X_SET_IF = 0x0F90,
    X_HIGHEST_BIT = 0x0FBD,
    /* Of SSE2, whose registers have the same numbers. Those of bytes, plus one, are of halves. */
    X_TO_VECTOR = 0x0F6E | X_16, X_FROM_VECTOR = 0x0F7E | X_16, X_VECTOR_XOR = 0x0FEF | X_16,
    X_BYTES_EQUAL = 0x0F74 | X_16, X_BYTES_GREATER = 0x0F64 | X_16,
    X_BYTES_ADD = 0x0FFC | X_16, X_BYTES_SUB = 0x0FF8 | X_16,
} Opcode;

/* Taken from one of the last two, these make it saturate. */
enum { X_SATURATE_SIGNED = 0x10, X_SATURATE_UNSIGNED = 0x20 };

typedef enum { X_ROR = 1, X_RCR = 3, X_SHL = 4, X_SHR = 5, X_SAR = 7 } Shift;

/* Each odd one is the opposite of the one before it. */
typedef enum {
    IF_OVERFLOW, IF_BELOW = 2, IF_NOT_BELOW, IF_EQUAL, IF_UNEQUAL, IF_ABOVE = 7,
    IF_LESS = 12, IF_NOT_LESS, IF_ALWAYS = 16,
} HostCondition;
// clang-format on

/* Where the next instruction goes. */
extern uint8_t *x86_cursor;

void x86(unsigned opcode, HostRegister reg, Place place);
void x86_constant(unsigned opcode, Place place, uint32_t constant);
void x86_add(Place place, uint32_t constant); /* emits nothing for zero */
void x86_set(Place place, uint32_t constant);
void x86_set_8(Place place, uint8_t constant);
void x86_set_64(HostRegister reg, uint64_t constant);
void x86_compare_8(Place place, uint8_t constant);
void x86_test_8(Place place, uint8_t mask);
void x86_not(HostRegister reg);
void x86_push(HostRegister reg);
void x86_pop(HostRegister reg);
void x86_swap_bytes(HostRegister reg);
void x86_complement_carry(void);
/* `shift` may have X_64. An amount of zero emits nothing. */
void x86_shift(unsigned shift, HostRegister reg, unsigned amount);
void x86_shift_by_cl(unsigned shift, HostRegister reg);

void x86_jump(HostCondition condition, const uint8_t *target);
void x86_jump_through(Place place);
/* Jumps over what is emitted until x86_end_skip: at most 127 bytes. */
uint8_t *x86_skip(HostCondition condition);
void x86_end_skip(uint8_t *skip);
