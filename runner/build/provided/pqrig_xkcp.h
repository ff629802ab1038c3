/* The parts of XKCP's interface that schemes use, on pqrig's Keccak. Its headers all lead here.
 * Lengths in bits must be multiples of 8; a function returns nonzero for any other. */
#ifndef PQRIG_XKCP_H
#define PQRIG_XKCP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef ALIGN
#define ALIGN(bytes) __attribute__((aligned(bytes)))
#endif

#define IS_LITTLE_ENDIAN    1234
#define IS_BIG_ENDIAN       4321
#define PLATFORM_BYTE_ORDER IS_LITTLE_ENDIAN

typedef uint8_t BitSequence;
typedef size_t BitLength;
typedef enum { KECCAK_SUCCESS, KECCAK_FAIL, KECCAK_BAD_HASHLEN } HashReturn;

/* One state. */
#define KeccakP1600_stateSizeInBytes 200
#define KeccakP1600_stateAlignment   8
#define KeccakP1600_StaticInitialize()
typedef struct {
    uint64_t A[25];
} KeccakP1600_state;

void KeccakP1600_Initialize(void *state);
void KeccakP1600_AddByte(void *state, uint8_t byte, unsigned offset);
void KeccakP1600_AddBytes(void *state, const uint8_t *data, unsigned offset, unsigned length);
void KeccakP1600_Permute_24rounds(void *state);
void KeccakP1600_ExtractBytes(const void *state, uint8_t *data, unsigned offset, unsigned length);

/* Four states, whose lanes alternate. */
#define KeccakP1600times4_statesSizeInBytes 800
#define KeccakP1600times4_statesAlignment   32
#define KeccakP1600times4_StaticInitialize()
typedef struct {
    ALIGN(32) uint64_t A[25][4];
} KeccakP1600times4_states;

void KeccakP1600times4_InitializeAll(void *states);
void KeccakP1600times4_AddByte(void *states, unsigned way, uint8_t byte, unsigned offset);
void KeccakP1600times4_AddBytes(void *states, unsigned way, const uint8_t *data, unsigned offset,
                                unsigned length);
void KeccakP1600times4_PermuteAll_24rounds(void *states);
void KeccakP1600times4_ExtractBytes(const void *states, unsigned way, uint8_t *data,
                                    unsigned offset, unsigned length);

/* The sponge. Its rate and capacity are in bits, and other lengths in bytes. */
typedef struct {
    uint64_t sponge[26];
    unsigned rate; /* in bytes */
    int squeezing;
} KeccakWidth1600_SpongeInstance;

int KeccakWidth1600_SpongeInitialize(KeccakWidth1600_SpongeInstance *instance, unsigned rate,
                                     unsigned capacity);
int KeccakWidth1600_SpongeAbsorb(KeccakWidth1600_SpongeInstance *instance, const uint8_t *data,
                                 size_t length);
int KeccakWidth1600_SpongeAbsorbLastFewBits(KeccakWidth1600_SpongeInstance *instance,
                                            uint8_t suffix);
int KeccakWidth1600_SpongeSqueeze(KeccakWidth1600_SpongeInstance *instance, uint8_t *out,
                                  size_t length);
int KeccakWidth1600_Sponge(unsigned rate, unsigned capacity, const uint8_t *in, size_t inlen,
                           uint8_t suffix, uint8_t *out, size_t outlen);

/* Hashing by pieces. All lengths are in bits. */
typedef struct {
    KeccakWidth1600_SpongeInstance sponge;
    unsigned fixedOutputLength;
    uint8_t delimitedSuffix;
} Keccak_HashInstance;

HashReturn Keccak_HashInitialize(Keccak_HashInstance *instance, unsigned rate, unsigned capacity,
                                 unsigned digest_bits, uint8_t suffix);
HashReturn Keccak_HashUpdate(Keccak_HashInstance *instance, const uint8_t *data, size_t bits);
HashReturn Keccak_HashFinal(Keccak_HashInstance *instance, uint8_t *digest);
HashReturn Keccak_HashSqueeze(Keccak_HashInstance *instance, uint8_t *out, size_t bits);

#define PQRIG_XKCP_INITIALIZE(instance, strength, bits, suffix)                                    \
    Keccak_HashInitialize(instance, 1600 - 2 * (strength), 2 * (strength), bits, suffix)
#define Keccak_HashInitialize_SHAKE128(instance) PQRIG_XKCP_INITIALIZE(instance, 128, 0, 0x1f)
#define Keccak_HashInitialize_SHAKE256(instance) PQRIG_XKCP_INITIALIZE(instance, 256, 0, 0x1f)
#define Keccak_HashInitialize_SHA3_224(instance) PQRIG_XKCP_INITIALIZE(instance, 224, 224, 6)
#define Keccak_HashInitialize_SHA3_256(instance) PQRIG_XKCP_INITIALIZE(instance, 256, 256, 6)
#define Keccak_HashInitialize_SHA3_384(instance) PQRIG_XKCP_INITIALIZE(instance, 384, 384, 6)
#define Keccak_HashInitialize_SHA3_512(instance) PQRIG_XKCP_INITIALIZE(instance, 512, 512, 6)

/* Hashing in one call. Lengths are in bytes, but for cSHAKE in bits. */
int SHAKE128(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen);
int SHAKE256(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen);
int SHA3_224(uint8_t *out, const uint8_t *in, size_t inlen);
int SHA3_256(uint8_t *out, const uint8_t *in, size_t inlen);
int SHA3_384(uint8_t *out, const uint8_t *in, size_t inlen);
int SHA3_512(uint8_t *out, const uint8_t *in, size_t inlen);
int cSHAKE128(const uint8_t *in, size_t in_bits, uint8_t *out, size_t out_bits, const uint8_t *name,
              size_t name_bits, const uint8_t *custom, size_t custom_bits);
int cSHAKE256(const uint8_t *in, size_t in_bits, uint8_t *out, size_t out_bits, const uint8_t *name,
              size_t name_bits, const uint8_t *custom, size_t custom_bits);

#ifdef __cplusplus
}
#endif

#endif
