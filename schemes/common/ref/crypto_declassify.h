/* SPDX-License-Identifier: MIT */
#ifndef PQRIG_CRYPTO_DECLASSIFY_H
#define PQRIG_CRYPTO_DECLASSIFY_H

/* Tells a taint check that these bytes, though derived from secrets, are public from here on.
 * It changes no data. The harness defines it, as a real function, following SUPERCOP. */
void crypto_declassify(const void *data, unsigned long long length);

#endif
