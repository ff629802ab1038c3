/* One set of entry points to the kernels of qTESLA's ref and avx2, for test_qtesla_kernels.py.
 * Transforms come and go slot by slot. */
#include "reduce.h"
#include "sample.h"

#include "gauss.c" /* ref's decoder is static */

void test_reductions(int32_t out[4], int32_t x, int32_t y, int32_t near) {
    out[0] = montgomery_multiply(x, y);
    out[1] = barrett_reduce(x);
    out[2] = centre(near);
    out[3] = pqrig_abs(near);
}

#ifdef __AVX2__

static void to_slot_order(poly *f_hat) {
    for (int turn = 0; turn < 3; turn++) /* lane order is a quarter turn of each block */
        poly_to_lane_order(f_hat);
}

void test_ntt(poly *f_hat, const poly *f) {
    poly_ntt(f_hat, f);
    to_slot_order(f_hat);
}

void test_multiply(poly *a, poly *f) {
    poly_to_lane_order(a);
    poly_ntt_scaled(f, f);
    poly_multiply(a, a, f);
}

void test_multiply_subtract(poly *a, poly *z, poly *t, const challenge *c) {
    poly minus_c = {0};
    for (int i = 0; i < H; i++)
        minus_c.coeffs[c->position[i]] = -c->sign[i];
    poly_to_lane_order(a);
    poly_ntt_scaled(z, z);
    poly_ntt(t, t);
    poly_ntt_scaled(&minus_c, &minus_c);
    poly_multiply_add(a, a, z, t, &minus_c);
}

void test_gen_a(poly a_hat[K], const uint8_t *seed) {
    public_polys a;
    gen_a(&a, seed, NULL, 0);
    for (int i = 0; i < K; i++) {
        a_hat[i] = a.a_hat[i];
        to_slot_order(&a_hat[i]);
    }
}

void test_gauss(int8_t *f, const uint8_t *bytes) {
    gauss_decode(f, bytes);
}

void test_sample_y(poly *y, const uint8_t *seed, unsigned nonce) {
    uint8_t bytes[Y_BYTES];
    const shake_job job = y_job(bytes, seed, nonce);
    shake_batch(&job, 1);
    y_decode(y, bytes, seed, nonce);
}

#else

void test_ntt(poly *f_hat, const poly *f) {
    poly_ntt(f_hat, f);
}

void test_multiply(poly *a, poly *f) {
    poly_ntt(f, f);
    poly_multiply(a, a, f);
}

void test_multiply_subtract(poly *a, poly *z, poly *t, const challenge *c) {
    test_multiply(a, z);
    poly_subtract_product(a, t, c);
}

void test_gen_a(poly a_hat[K], const uint8_t *seed) {
    gen_a(a_hat, seed);
}

void test_gauss(int8_t *f, const uint8_t *bytes) {
    for (int j = 0; j < N; j++)
        f[j] = gauss_coefficient(bytes + j * SAMPLE_BYTES);
}

void test_sample_y(poly *y, const uint8_t *seed, unsigned nonce) {
    sample_y(y, seed, nonce);
}

#endif
