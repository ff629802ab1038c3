/* SPDX-License-Identifier: MIT */
#ifndef HAWK_CASES_H
#define HAWK_CASES_H

#include "api.h"
#include "pqrig_cases.h"

void craft_verifier_cases(void);
void craft_signer_cases(void);
void craft_key_generator_cases(void);

#endif
