/* SPDX-License-Identifier: MIT */
/* The portability macros of PQClean, for GCC and Clang. */
#ifndef PQRIG_COMPAT_H
#define PQRIG_COMPAT_H

/* Declares an array whose length is known only at run time. */
#define PQCLEAN_VLA(type, name, length) type name[length]

/* A statement that hides a variable's value from the optimiser, so that a mask stays a mask. */
#define PQCLEAN_PREVENT_BRANCH_HACK(variable) __asm__("" : "+r"(variable));

#endif
