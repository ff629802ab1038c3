#include <string.h>

#include "keccak_sponge.h"
#include "keccakf1600.h"
#include "pqrig_xkcp.h"
#include "sp800-185.h"

#if __has_include("keccakf1600x4.h")
#include "keccakf1600x4.h"
#endif

void KeccakP1600_Initialize(void *state) {
    memset(state, 0, KeccakP1600_stateSizeInBytes);
}

void KeccakP1600_AddByte(void *state, uint8_t byte, unsigned offset) {
    KeccakF1600_StateXORBytes(state, &byte, offset, 1);
}

void KeccakP1600_AddBytes(void *state, const uint8_t *data, unsigned offset, unsigned length) {
    KeccakF1600_StateXORBytes(state, data, offset, length);
}

void KeccakP1600_Permute_24rounds(void *state) {
    KeccakF1600_StatePermute(state);
}

void KeccakP1600_ExtractBytes(const void *state, uint8_t *data, unsigned offset, unsigned length) {
    KeccakF1600_StateExtractBytes((uint64_t *)state, data, offset, length);
}

/* Where one way's byte lies among the four states, on a little-endian processor. */
static unsigned interleaved(unsigned way, unsigned offset) {
    return offset / 8 * 32 + 8 * way + offset % 8;
}

void KeccakP1600times4_InitializeAll(void *states) {
    memset(states, 0, KeccakP1600times4_statesSizeInBytes);
}

void KeccakP1600times4_AddByte(void *states, unsigned way, uint8_t byte, unsigned offset) {
    ((uint8_t *)states)[interleaved(way, offset)] ^= byte;
}

#ifdef KECCAK_WAYS

void KeccakP1600times4_AddBytes(void *states, unsigned way, const uint8_t *data, unsigned offset,
                                unsigned length) {
    keccakx4_xor_bytes(states, way, data, offset, length);
}

void KeccakP1600times4_ExtractBytes(const void *states, unsigned way, uint8_t *data,
                                    unsigned offset, unsigned length) {
    keccakx4_extract_bytes(states, way, data, offset, length);
}

void KeccakP1600times4_PermuteAll_24rounds(void *states) {
    keccakx4_permute(states);
}

#else

void KeccakP1600times4_AddBytes(void *states, unsigned way, const uint8_t *data, unsigned offset,
                                unsigned length) {
    for (unsigned i = 0; i < length; i++) {
        KeccakP1600times4_AddByte(states, way, data[i], offset + i);
    }
}

void KeccakP1600times4_ExtractBytes(const void *states, unsigned way, uint8_t *data,
                                    unsigned offset, unsigned length) {
    for (unsigned i = 0; i < length; i++) {
        data[i] = ((const uint8_t *)states)[interleaved(way, offset + i)];
    }
}

void KeccakP1600times4_PermuteAll_24rounds(void *states) {
    for (unsigned way = 0; way < 4; way++) {
        uint64_t state[25] = {0};
        for (unsigned at = 0; at < sizeof state; at += 8) {
            KeccakF1600_StateXORBytes(state, (uint8_t *)states + interleaved(way, at), at, 8);
        }
        KeccakF1600_StatePermute(state);
        for (unsigned at = 0; at < sizeof state; at += 8) {
            KeccakF1600_StateExtractBytes(state, (uint8_t *)states + interleaved(way, at), at, 8);
        }
    }
}

#endif

int KeccakWidth1600_SpongeInitialize(KeccakWidth1600_SpongeInstance *instance, unsigned rate,
                                     unsigned capacity) {
    *instance = (KeccakWidth1600_SpongeInstance){.rate = rate / 8};
    return rate + capacity != 1600 || rate == 0 || rate % 8;
}

int KeccakWidth1600_SpongeAbsorb(KeccakWidth1600_SpongeInstance *instance, const uint8_t *data,
                                 size_t length) {
    if (!instance->squeezing) {
        sponge_inc_absorb(instance->sponge, instance->rate, data, length);
    }
    return instance->squeezing;
}

/* A suffix of eight bits could fill the block, and push the padding into the next. */
int KeccakWidth1600_SpongeAbsorbLastFewBits(KeccakWidth1600_SpongeInstance *instance,
                                            uint8_t suffix) {
    if (instance->squeezing || suffix == 0 || suffix >= SPONGE_LAST_BIT) {
        return 1;
    }
    sponge_inc_finalize(instance->sponge, instance->rate, suffix);
    instance->squeezing = 1;
    return 0;
}

int KeccakWidth1600_SpongeSqueeze(KeccakWidth1600_SpongeInstance *instance, uint8_t *out,
                                  size_t length) {
    if (!instance->squeezing) {
        KeccakWidth1600_SpongeAbsorbLastFewBits(instance, 1);
    }
    sponge_inc_squeeze(out, length, instance->sponge, instance->rate);
    return 0;
}

int KeccakWidth1600_Sponge(unsigned rate, unsigned capacity, const uint8_t *in, size_t inlen,
                           uint8_t suffix, uint8_t *out, size_t outlen) {
    KeccakWidth1600_SpongeInstance instance;
    return KeccakWidth1600_SpongeInitialize(&instance, rate, capacity) ||
           KeccakWidth1600_SpongeAbsorb(&instance, in, inlen) ||
           KeccakWidth1600_SpongeAbsorbLastFewBits(&instance, suffix) ||
           KeccakWidth1600_SpongeSqueeze(&instance, out, outlen);
}

HashReturn Keccak_HashInitialize(Keccak_HashInstance *instance, unsigned rate, unsigned capacity,
                                 unsigned digest_bits, uint8_t suffix) {
    instance->fixedOutputLength = digest_bits;
    instance->delimitedSuffix = suffix;
    return KeccakWidth1600_SpongeInitialize(&instance->sponge, rate, capacity);
}

HashReturn Keccak_HashUpdate(Keccak_HashInstance *instance, const uint8_t *data, size_t bits) {
    return bits % 8 || KeccakWidth1600_SpongeAbsorb(&instance->sponge, data, bits / 8);
}

HashReturn Keccak_HashFinal(Keccak_HashInstance *instance, uint8_t *digest) {
    return KeccakWidth1600_SpongeAbsorbLastFewBits(&instance->sponge, instance->delimitedSuffix) ||
           Keccak_HashSqueeze(instance, digest, instance->fixedOutputLength);
}

HashReturn Keccak_HashSqueeze(Keccak_HashInstance *instance, uint8_t *out, size_t bits) {
    return bits % 8 || KeccakWidth1600_SpongeSqueeze(&instance->sponge, out, bits / 8);
}

static int hash(unsigned strength, uint8_t suffix, uint8_t *out, size_t outlen, const uint8_t *in,
                size_t inlen) {
    return KeccakWidth1600_Sponge(1600 - 2 * strength, 2 * strength, in, inlen, suffix, out,
                                  outlen);
}

#define SHA3(bits)                                                                                 \
    int SHA3_##bits(uint8_t *out, const uint8_t *in, size_t inlen) {                               \
        return hash(bits, SPONGE_SHA3, out, (bits) / 8, in, inlen);                                \
    }

#define SHAKE(strength)                                                                            \
    int SHAKE##strength(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen) {            \
        return hash(strength, SPONGE_SHAKE, out, outlen, in, inlen);                               \
    }                                                                                              \
    int cSHAKE##strength(const uint8_t *in, size_t in_bits, uint8_t *out, size_t out_bits,         \
                         const uint8_t *name, size_t name_bits, const uint8_t *custom,             \
                         size_t custom_bits) {                                                     \
        if ((in_bits | out_bits | name_bits | custom_bits) % 8) {                                  \
            return 1;                                                                              \
        }                                                                                          \
        cshake##strength(out, out_bits / 8, name, name_bits / 8, custom, custom_bits / 8, in,      \
                         in_bits / 8);                                                             \
        return 0;                                                                                  \
    }

SHA3(224)
SHA3(256)
SHA3(384)
SHA3(512)
SHAKE(128)
SHAKE(256)
