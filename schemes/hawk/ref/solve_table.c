/* SPDX-License-Identifier: MIT */
/* Written by tools/tables/hawk.py; do not edit. */
#include "solve.h"

/* clang-format off */

#if HAWK_SET == 256
const level levels[LOG_N + 1] = {
    {{  1, 0x3fffec0080000000}, {  1, 0x3fffec0080000000}, 1},
    {{  1, 0x3fffec0080000000}, {  1, 0x3fffec0080000000}, 1},
    {{  1, 0x3fffec0080000000}, {  2, 0x3fff3401397e6801}, 1},
    {{  2, 0x3fff3401397e6801}, {  4, 0x3ffda8098aa8f0ce}, 2},
    {{  3, 0x3ffe780410b93720}, {  7, 0x3ffaa833275c021f}, 3},
    {{  5, 0x3ffcb412f9ffe03d}, { 13, 0x3ff19d7ee705659d}, 3},
    {{  9, 0x3ff8386e23910ec1}, { 26, 0x3fca1da6992f7497}, 3},
    {{ 17, 0x3fe8f3e478dd4c52}, { 50, 0x3f3dc163e5431a8b}, 4},
    {{ 34, 0x3fa433972e8ae772}, {  0, 0x0000000000000000}, 0},
};
#elif HAWK_SET == 512
const level levels[LOG_N + 1] = {
    {{  1, 0x3fffec0080000000}, {  1, 0x3fffec0080000000}, 1},
    {{  1, 0x3fffec0080000000}, {  2, 0x3fff3401397e6801}, 1},
    {{  1, 0x3fffec0080000000}, {  3, 0x3ffe780410b93720}, 1},
    {{  2, 0x3fff3401397e6801}, {  5, 0x3ffcb412f9ffe03d}, 2},
    {{  3, 0x3ffe780410b93720}, {  8, 0x3ff98c4b5cee53dd}, 2},
    {{  6, 0x3ffbb420a9ad6063}, { 16, 0x3feb4722ff7ca945}, 3},
    {{ 11, 0x3ff55cd04a0217d4}, { 31, 0x3fb38fe9a1a26034}, 3},
    {{ 21, 0x3fdc9144906af101}, { 61, 0x3ee532a7132e233b}, 4},
    {{ 41, 0x3f7bb129d620ebf1}, {121, 0x3bcda25a6b669d1e}, 6},
    {{ 82, 0x3e0cb4431e4ceae5}, {  0, 0x0000000000000000}, 0},
};
#elif HAWK_SET == 1024
const level levels[LOG_N + 1] = {
    {{  1, 0x3fffec0080000000}, {  1, 0x3fffec0080000000}, 1},
    {{  1, 0x3fffec0080000000}, {  2, 0x3fff3401397e6801}, 1},
    {{  2, 0x3fff3401397e6801}, {  3, 0x3ffe780410b93720}, 2},
    {{  2, 0x3fff3401397e6801}, {  5, 0x3ffcb412f9ffe03d}, 2},
    {{  4, 0x3ffda8098aa8f0ce}, { 10, 0x3ff6cc9ae28f1554}, 3},
    {{  7, 0x3ffaa833275c021f}, { 19, 0x3fe2fa30e864618e}, 3},
    {{ 13, 0x3ff19d7ee705659d}, { 37, 0x3f936d4690e19661}, 3},
    {{ 25, 0x3fce1a87c20f607e}, { 72, 0x3e7b2e54778d7dbb}, 4},
    {{ 48, 0x3f4cba16f35d1c96}, {143, 0x3a27a7c2b8193019}, 4},
    {{ 96, 0x3d5908f51d9bf4b0}, {284, 0x2b11b75f63d67b37}, 7},
    {{191, 0x35c4ec426b70ba32}, {  0, 0x0000000000000000}, 0},
};
#endif
