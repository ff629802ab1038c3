/* SPDX-License-Identifier: MIT */
#include "macros.inc"

out       .req r0
next      .req r1     /* the next place in out */
block     .req r2
block_end .req r3
/* r4-r9 are six values. */
q         .req r10
out_end   .req r11
last_six  .req r12    /* the last place with room for six */

#define BLOCK_BYTES 168 /* a multiple of six values */

.macro keep value
    cmp \value, q
    it lo
    strhlo \value, [next], #2
.endm

/* unsigned keep_uniform(residues *out, unsigned kept, const uint8_t block[168])
 *
 * Registers as named above. All that it reads is public.
 */
pqrig_function keep_uniform
    add.w next, out, next, lsl #1
    add.w block_end, block, #BLOCK_BYTES
    add.w out_end, out, #RESIDUES_BYTES
    sub.w last_six, out_end, #2 * 6
    movw q, #Q
    b.w 2f
1:  .irp i, 5, 6, 7, 8, 9
        ldrh.w r\i, [block, #2 * (\i - 4)]
    .endr
    ldrh r4, [block], #2 * 6
    .irp value, r4, r5, r6, r7, r8, r9
        keep \value
    .endr
    cmp block, block_end
    beq.n 4f
2:  cmp next, last_six
    bls.n 1b
3:  cmp next, out_end
    it ne
    cmpne block, block_end
    beq.n 4f
    ldrh r4, [block], #2
    keep r4
    b.n 3b
4:  subs r0, next, out
    lsrs r0, #1
pqrig_end_function
