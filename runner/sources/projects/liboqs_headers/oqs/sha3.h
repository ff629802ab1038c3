#include <pqrig_oqs_sha3.h>
