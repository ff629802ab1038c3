/* SPDX-License-Identifier: MIT */
#include "cases.h"

void craft_cases(void) {
    static sample samples[SAMPLE_COUNT];
    case_seed_coins(0);
    draw_samples(samples);
    give_keys(samples);
    case_zero_coins();
    verifier_cases(samples);
    conversion_cases(samples);
    invalid_key_cases(&samples[EVERY_GROUP]);
}
