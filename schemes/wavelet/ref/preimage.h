/* SPDX-License-Identifier: MIT */
#ifndef WAVE_PREIMAGE_H
#define WAVE_PREIMAGE_H

#include "stream.h"
#include "trapdoor.h"

/* Draws a word e with weight WEIGHT and syndrome h. Returns false if there was no memory. */
bool draw_preimage(trits e[WORDS(N)], const trits h[WORDS(R)], const trapdoor *key, stream *coins);

#endif
