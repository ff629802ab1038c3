/* The core alone, which runs only when the host asks. */
#include "requests.h"

int main(void) {
    static Cpu cpu;
    cpu_reset(&cpu, 0, 1);
    for (;;)
        answer_request(&cpu, NULL, 0);
}
