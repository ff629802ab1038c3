/* SPDX-License-Identifier: MIT */
#include "shake_batch.h"

#include "keccak_sponge.h"
#include "keccakf1600.h"
#include "keccakf1600x4.h"

/* What is left of the job in one way. */
typedef struct {
    shake_job job;
    enum { IDLE, ABSORBING, SQUEEZING } phase;
} progress;

static uint8_t domain(const shake_job *job) {
    return job->tag == SHAKE_NO_TAG ? SPONGE_SHAKE : SPONGE_CSHAKE;
}

static void absorb_block(keccakx4_state *state, unsigned way, progress *p) {
    shake_job *job = &p->job;
    if (job->inlen >= job->rate) {
        keccakx4_xor_bytes(state, way, job->in, 0, job->rate);
        job->in += job->rate;
        job->inlen -= job->rate;
        return;
    }
    keccakx4_xor_bytes(state, way, job->in, 0, (unsigned)job->inlen);
    state->lanes[job->inlen / 8][way] ^= (uint64_t)domain(job) << 8 * (job->inlen % 8);
    state->lanes[job->rate / 8 - 1][way] ^= (uint64_t)SPONGE_LAST_BIT << 56;
    p->phase = SQUEEZING;
}

static void squeeze_block(const keccakx4_state *state, unsigned way, progress *p) {
    shake_job *job = &p->job;
    if (job->outlen > job->rate) {
        keccakx4_extract_bytes(state, way, job->out, 0, job->rate);
        job->out += job->rate;
        job->outlen -= job->rate;
        return;
    }
    keccakx4_extract_bytes(state, way, job->out, 0, (unsigned)job->outlen);
    p->phase = IDLE;
}

/* Empties a way and gives it the first block of a job. */
static void start(keccakx4_state *state, unsigned way, progress *p, const shake_job *job) {
    *p = (progress){*job, ABSORBING};
    for (unsigned lane = 0; lane < 25; lane++)
        state->lanes[lane][way] = 0;
    if (job->tag == SHAKE_NO_TAG) {
        absorb_block(state, way, p);
    } else {
        const uint8_t prefix[] = SPONGE_TAG_PREFIX(job->rate, job->tag);
        keccakx4_xor_bytes(state, way, prefix, 0, sizeof prefix);
    }
}

/* Ends a job whose state is due to be permuted. */
static void finish_alone(const keccakx4_state *state, unsigned way, const progress *p) {
    const shake_job *job = &p->job;
    uint64_t single[25];
    for (unsigned lane = 0; lane < 25; lane++)
        single[lane] = state->lanes[lane][way]; /* on x86 both states keep plain lanes */
    if (p->phase == ABSORBING) {
        KeccakF1600_StatePermute(single);
        const unsigned used = pqrig_sponge_absorb(single, job->rate, 0, job->in, job->inlen);
        pqrig_sponge_pad(single, job->rate, used, domain(job));
    }
    pqrig_sponge_squeeze(job->out, job->outlen, single, job->rate, 0);
}

void shake_batch(const shake_job *jobs, size_t count) {
    keccakx4_state state = {0};
    progress ways[KECCAK_WAYS] = {0};
    size_t started = 0;

    for (;;) {
        unsigned busy = 0, last_busy = 0;
        for (unsigned way = 0; way < KECCAK_WAYS; way++) {
            progress *p = &ways[way];
            if (p->phase == ABSORBING)
                absorb_block(&state, way, p);
            else if (p->phase == SQUEEZING)
                squeeze_block(&state, way, p);
            if (p->phase == IDLE && started < count)
                start(&state, way, p, &jobs[started++]);
            if (p->phase != IDLE) {
                busy++;
                last_busy = way;
            }
        }
        if (busy == 1)
            finish_alone(&state, last_busy, &ways[last_busy]);
        if (busy <= 1)
            return;
        keccakx4_permute(&state);
    }
}
