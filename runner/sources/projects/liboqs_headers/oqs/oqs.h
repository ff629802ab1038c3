#include <oqs/common.h>
