/* SPDX-License-Identifier: MIT */
/* The authors' polynomial for 2^48 exp(-e / 2^48), on 0 <= e < 2^47. Horner's rule starts from
 * p = EXP_START, and each STEP(shift, c) sets p = round(round(p e / 2^48) / 2^shift) + c.
 * Throughout, |p| <= 2^48, and p has the sign of the last c. Assembly includes this too. */
#ifndef HAETAE_EXP_STEPS_H
#define HAETAE_EXP_STEPS_H

#define EXPONENT_BITS 47

#define EXP_START (-200962392794542)
#define EXP_STEPS(STEP)                                                                            \
    STEP(3, 198725149938215)                                                                       \
    STEP(3, -150080962466274)                                                                      \
    STEP(2, 187648802848397)                                                                       \
    STEP(2, -187649964997094)                                                                      \
    STEP(1, 281474976394874)                                                                       \
    STEP(1, -281474976708703)                                                                      \
    STEP(0, 281474976710652)

#endif
