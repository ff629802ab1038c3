"""The static bound, on code whose deepest path is known and is never taken."""

import pytest
import toy
from driver import pqrig, run_json
from m4.support import SIM, keygen_of

DEEP = "sub sp, #400; add sp, #400; bx lr"
NEVER = "cmp r0, #0"
"""No buffer lies at zero."""
RETURN = "movs r0, #0; pop {r4, pc}"
BOUNDED = {
    "a call": (f"push {{r4, lr}}; {NEVER}; it eq; bleq deep; {RETURN}", 408),
    "a tail call": (f"{NEVER}; beq deep; movs r0, #0; bx lr", 400),
    "a known pointer": (f"push {{r4, lr}}; ldr r4, =deep; cbnz r0, 1f; blx r4; 1: {RETURN}", 408),
    "a conditional return": (
        f"push {{r4, lr}}; {NEVER}; itt ne; movne r0, #0; popne {{r4, pc}}; bl deep; {RETURN}",
        408,
    ),
    "a table": (
        "push {r4, lr}; movs r1, #0; tbb [pc, r1]; 1: .byte (3f - 1b) / 2, (2f - 1b) / 2;"
        f"2: bl deep; 3: {RETURN}",
        408,
    ),
    "a frame in a register": (
        "push {r4, lr}; movw r4, #5000; sub sp, sp, r4; str r0, [sp]; add sp, r4;" + RETURN,
        5008,
    ),
    "an aligned frame": (
        "push {r4, lr}; mov r4, sp; sub r1, sp, #64; bic r1, #31; mov sp, r1; mov sp, r4;" + RETURN,
        8 + 64 + 31,
    ),
    "a jump through the stack": (
        "cbnz r0, 1f; ldr r1, =deep; push {r1}; pop {pc}; 1: movs r0, #0; bx lr",
        400,
    ),
    "a return to other code": (
        "cbnz r0, 1f; mov r3, lr; adr lr, 2f + 1; bx lr; 1: movs r0, #0; bx lr;"
        ".balign 4; 2: sub sp, #800; add sp, #800; bx r3",
        800,
    ),
    "a store below the stack pointer": (
        "cbnz r0, 1f; sub r1, sp, #4000; str r0, [r1]; 1: movs r0, #0; bx lr",
        4000,
    ),
    "registers of the FPU": (
        "vmov s0, lr; vpush {d8-d11}; str r4, [sp, #-8]!; ldr r4, [sp], #8; vpop {s16-s23};"
        "movs r0, #0; vmov r1, s0; bx r1",
        40,
    ),
}
UNBOUNDED = {
    "is recursive": f"push {{r4, lr}}; cbnz r0, 1f; bl crypto_sign_keypair; 1: {RETURN}",
    "calls through a pointer": f"push {{r4, lr}}; cbnz r0, 1f; blx r1; 1: {RETURN}",
    "has a frame of variable size": (
        f"push {{r4, lr}}; mov r4, sp; and r1, #8; sub sp, sp, r1; mov sp, r4; {RETURN}"
    ),
    "has a frame that grows in a loop": (
        f"push {{r4, lr}}; mov r4, sp; 1: push {{r0}}; {NEVER}; beq 1b; mov sp, r4; {RETURN}"
    ),
    "jumps to an address that it computes": (
        f"push {{r4, lr}}; cbnz r0, 1f; str r1, [sp, #4]; 1: {RETURN}"
    ),
}


def stack_of(folder, body):
    settings = {"operations": ["keygen"]}
    subject = toy.signature(folder, settings=settings, **keygen_of(body, deep=DEEP))
    return run_json(subject, "stack", target=SIM).run


@pytest.mark.ci
@pytest.mark.parametrize(("body", "bound"), BOUNDED.values(), ids=BOUNDED)
def test_the_bound_is_that_of_the_deepest_path(tmp_path, body, bound):
    run = stack_of(tmp_path, body)
    assert (
        run.figure("keygen", "stack", "max") <= run.figure("keygen", "stack_bound", "max") == bound
    )


def test_a_store_below_the_stack_pointer_is_measured(tmp_path):
    run = stack_of(tmp_path, "sub r1, sp, #4000; str r0, [r1]; movs r0, #0; bx lr")
    assert run.figure("keygen", "stack", "max") == 4000


def test_the_chain_of_calls_is_shown(tmp_path):
    run = stack_of(tmp_path, BOUNDED["a call"][0])
    assert run.figure("keygen", "stack", "max") == 8
    assert "at most 408 bytes of stack: crypto_sign_keypair > deep" in pqrig("show", run.id).out


@pytest.mark.ci
@pytest.mark.parametrize(("reason", "body"), UNBOUNDED.items(), ids=UNBOUNDED)
def test_without_a_bound_the_reason_is_given(tmp_path, reason, body):
    run = stack_of(tmp_path, body)
    assert run.passed and run.figure("keygen", "stack_bound", "max") is None
    assert run.check("stack").findings[-1].message.endswith(f"crypto_sign_keypair {reason}")
