/* SPDX-License-Identifier: MIT */
/* The numbers of each parameter set. WAVE_SET is the 2023 name's number, or 0 for Wavelet. */
#ifndef WAVE_SET_H
#define WAVE_SET_H

#if !defined(WAVE_SET)
#error "define WAVE_SET as 0 (Wavelet), 822, 1249 or 1644"

#elif WAVE_SET == 0
#define SET_NAME       "Wavelet"
#define N              8492 /* the code's length */
#define WEIGHT         7980 /* of every signature */
#define K_U            3558 /* the dimensions of the two secret codes */
#define K_V            2047
#define SURPLUS        81 /* d: how many more positions are free than there are equations */
#define SALT_BYTES     32
#define SIG_BYTES      1160 /* what no signature can exceed */
#define SECRET_COLUMNS 81   /* the least count c with 3^c >= 2^128 */
#define FORMAT_2023    0    /* the hash, code and framing of the NIST submission */

#elif WAVE_SET == 822
#define SET_NAME       "Wave822"
#define N              8576
#define WEIGHT         7668
#define K_U            2966
#define K_V            1322
#define SURPLUS        40
#define SALT_BYTES     32
#define SIG_BYTES      822 /* the signer starts again rather than exceed it */
#define SECRET_COLUMNS 81
#define FORMAT_2023    1

#elif WAVE_SET == 1249
#define SET_NAME       "Wave1249"
#define N              12544
#define WEIGHT         11226
#define K_U            4335
#define K_V            1937
#define SURPLUS        40
#define SALT_BYTES     48
#define SIG_BYTES      1218 /* as the submission's program declares, despite the name */
#define SECRET_COLUMNS 122
#define FORMAT_2023    1

#elif WAVE_SET == 1644
#define SET_NAME       "Wave1644"
#define N              16512
#define WEIGHT         14784
#define K_U            5704
#define K_V            2552
#define SURPLUS        40
#define SALT_BYTES     64
#define SIG_BYTES      1644
#define SECRET_COLUMNS 162
#define FORMAT_2023    1

#else
#error "WAVE_SET must be 0 (Wavelet), 822, 1249 or 1644"
#endif

#endif
