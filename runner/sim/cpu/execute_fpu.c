/* The floating-point unit. Its loads and stores are with the core's. */
#include "execute.h"
#include "softfloat.h"

#define FPSCR (&cpu->fpscr)

INSTRUCTION(vmov) { RD = RM | IMM; }
INSTRUCTION(vmov_pair) { set_pair(cpu, step, (uint64_t)RM << 32 | RN); }
INSTRUCTION(vmrs) { RD = cpu->fpscr; }
INSTRUCTION(vmrs_flags) { write_nzcv(cpu, cpu->fpscr); }
INSTRUCTION(vmsr) { cpu->fpscr = RM & FPSCR_BITS; }

INSTRUCTION(vabs) { RD = RM & ~FLOAT_SIGN; }
INSTRUCTION(vneg) { RD = RM ^ FLOAT_SIGN; }
INSTRUCTION(vcmp) { float_compare(FPSCR, RN, RM, false); }
INSTRUCTION(vcmpe) { float_compare(FPSCR, RN, RM, true); }
INSTRUCTION(vadd) { RD = float_add(FPSCR, RN, RM); }
INSTRUCTION(vsub) { RD = float_subtract(FPSCR, RN, RM); }
INSTRUCTION(vmul) { RD = float_multiply(FPSCR, RN, RM); }
INSTRUCTION(vnmul) { RD = float_multiply(FPSCR, RN, RM) ^ FLOAT_SIGN; }
INSTRUCTION(vdiv) { RD = float_divide(FPSCR, RN, RM); }
INSTRUCTION(vsqrt) { RD = float_square_root(FPSCR, RM); }

static uint32_t negated(const Step *step, Negations which, uint32_t value) {
    return step->insn.form & which ? value ^ FLOAT_SIGN : value;
}

INSTRUCTION(vmla) {
    uint32_t product = negated(step, NEGATE_PRODUCT, float_multiply(FPSCR, RN, RM));
    RD = float_add(FPSCR, negated(step, NEGATE_ADDEND, RA), product);
}

INSTRUCTION(vfma) {
    uint32_t addend = negated(step, NEGATE_ADDEND, RA);
    RD = float_multiply_add(FPSCR, addend, negated(step, NEGATE_PRODUCT, RN), RM);
}

static Fixed fixed(const Step *step) {
    return (Fixed){IMM, AMOUNT, step->insn.form & UNSIGNED_FIXED};
}

static Rounding rounding(const Cpu *cpu, const Step *step, Rounding by_default) {
    return step->insn.form & FPSCR_ROUNDING ? rounding_of(cpu->fpscr) : by_default;
}

INSTRUCTION(vcvt_to_fixed) {
    RD = float_to_fixed(FPSCR, RM, fixed(step), rounding(cpu, step, TO_ZERO));
}
INSTRUCTION(vcvt_from_fixed) {
    RD = float_from_fixed(FPSCR, RM, fixed(step), rounding(cpu, step, TO_NEAREST));
}
INSTRUCTION(vcvt_from_half) { RD = float_from_half(FPSCR, RM >> AMOUNT); }

INSTRUCTION(vcvt_to_half) {
    RD = (RN & ~(0xFFFFu << AMOUNT)) | (uint32_t)float_to_half(FPSCR, RM) << AMOUNT;
}

Handler *fpu_handler(const Insn *insn) {
    static Handler *const handlers[OPERATION_COUNT] = {
        [OP_VMOV] = vmov,
        [OP_VMOV_PAIR] = vmov_pair,
        [OP_VMRS] = vmrs,
        [OP_VMRS_FLAGS] = vmrs_flags,
        [OP_VMSR] = vmsr,
        [OP_VABS] = vabs,
        [OP_VNEG] = vneg,
        [OP_VCMP] = vcmp,
        [OP_VCMPE] = vcmpe,
        [OP_VADD] = vadd,
        [OP_VSUB] = vsub,
        [OP_VMUL] = vmul,
        [OP_VNMUL] = vnmul,
        [OP_VDIV] = vdiv,
        [OP_VSQRT] = vsqrt,
        [OP_VMLA] = vmla,
        [OP_VFMA] = vfma,
        [OP_VCVT_TO_FIXED] = vcvt_to_fixed,
        [OP_VCVT_FROM_FIXED] = vcvt_from_fixed,
        [OP_VCVT_TO_HALF] = vcvt_to_half,
        [OP_VCVT_FROM_HALF] = vcvt_from_half,
    };
    return handlers[insn->op];
}
