/* What C needs before it can run, and the answer to one request. */
#include <string.h>

#include "port.h"

/* From firmware.ld. */
extern uint8_t pqrig_data[], pqrig_data_end[], pqrig_data_image[], pqrig_bss_end[];
extern void (*const pqrig_constructors[])(void), (*const pqrig_constructors_end[])(void);

struct pqrig_port pqrig_port __attribute__((section(".pqrig_port")));

void pqrig_initialise(void) {
    memcpy(pqrig_data, pqrig_data_image, (size_t)(pqrig_data_end - pqrig_data));
    memset(pqrig_data_end, 0, (size_t)(pqrig_bss_end - pqrig_data_end));
    pqrig_port.heap_end = pqrig_port.heap_peak = pqrig_bss_end;
    for (ptrdiff_t i = 0; i < pqrig_constructors_end - pqrig_constructors; i++) {
        pqrig_constructors[i]();
    }
}

void pqrig_boot(void) {
    pqrig_set_up_clock();
    memset(&pqrig_port, 0, sizeof pqrig_port);
    pqrig_port.stack_bottom = __builtin_frame_address(0);
    pqrig_initialise();
}

void pqrig_answer(void) {
    pqrig_restart_counter();
    pqrig_serve(&pqrig_port.mailbox, pqrig_operations[pqrig_port.mailbox.operation],
                pqrig_port.stack_bottom, pqrig_port.stack_top);
}
