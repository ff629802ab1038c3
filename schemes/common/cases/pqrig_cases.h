/* SPDX-License-Identifier: MIT */
/* Crafted cases: inputs at the edges of a scheme, which random ones never reach.
 *
 * A family's generator is compiled with its `ref`, and runs on the host. It sets values, under the
 * names of the operation table, and then ends the case with what must happen. Keys stay set until
 * they are replaced; other values last for one case. What it writes must be the same on every
 * machine, since cases.toml holds the digest. */
#ifndef PQRIG_CASES_H
#define PQRIG_CASES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CASE_LABEL(at) __attribute__((format(printf, at, at + 1)))

/* The family's generator. */
void craft_cases(void);

void case_value(const char *name, const void *data, size_t length);

/* Sets m, sig, and sm as the signature followed by the message. */
void case_signature(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen);

/* Every verifier whose inputs are set, or can be derived from the keys, must accept or refuse. */
void case_accept(const char *label, ...) CASE_LABEL(1);
void case_refuse(const char *label, ...) CASE_LABEL(1);

/* The operation must turn the inputs that are set, and the coins that were drawn since the last
 * case_seed_coins or case_zero_coins, into the outputs that are set. */
void case_answer(const char *operation, const char *label, ...) CASE_LABEL(2);

/* The operation must return an error for the inputs that are set. */
void case_failure(const char *operation, const char *label, ...) CASE_LABEL(2);

/* The cases from here on have keys that key generation never gives, which an operation may refuse.
 */
void case_unsound_keys_follow(void);

/* Restart what randombytes gives: as a stream that the seed determines, or as zeros. */
void case_seed_coins(uint32_t seed);
void case_zero_coins(void);

/* A seed that passes the test, which was last called with that seed. cases.toml has the
 * result of every search, so only the tool that writes it ever searches. */
uint32_t case_search(bool (*test)(uint32_t seed, void *argument), void *argument);

/* Stops the generator unless its case is what it claims to be. */
#define CASE_REQUIRE(condition) ((condition) ? (void)0 : case_abort(#condition, __LINE__))
_Noreturn void case_abort(const char *condition, int line);

/* The operation that the rig calls. */
int crypto_craft(uint8_t *out, size_t *length, size_t capacity, const uint8_t *seeds,
                 size_t seeds_length);

#endif
