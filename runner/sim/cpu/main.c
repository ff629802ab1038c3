/* The core alone, which runs only when the host asks. An argument replaces HOT_RUNS. */
#include <stdlib.h>

#include "native.h"
#include "requests.h"

int main(int count, char **arguments) {
    static Cpu cpu;
    cpu.hot_runs = count > 1 ? atoi(arguments[1]) : HOT_RUNS;
    cpu_reset(&cpu, 0, 1);
    for (;;)
        answer_request(&cpu, NULL, 0);
}
