#include "hal.h"

#include "harness.h"

/* The harness has set the clock already. */
void hal_setup(const enum clock_mode clock) {
    (void)clock;
}

void hal_send_str(const char *text) {
    pqrig_print(text, __builtin_strlen(text));
    pqrig_print("\n", 1);
}

uint64_t hal_get_time(void) {
    return pqrig_clock();
}
