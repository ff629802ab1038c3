/* SPDX-License-Identifier: MIT */
#include "cases.h"

void craft_cases(void) {
    craft_verifier_cases();
    craft_signer_cases();
    craft_key_generator_cases();
}
