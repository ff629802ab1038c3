/* What an implementation prints. All of this is linked only if something can print. */
#include <stdio.h>

#include "port.h"

struct pqrig_printed pqrig_printed;

void pqrig_print(const char *text, size_t length) {
    size_t before = pqrig_printed.length;
    if (before >= PQRIG_PRINT_LIMIT) {
        return;
    }
    for (size_t i = 0; i < length && before + i < sizeof pqrig_printed.text; i++) {
        pqrig_printed.text[before + i] = text[i];
    }
    pqrig_printed.length = before + length;

    register const char *r0 __asm__("r0") = text;
    register size_t r1 __asm__("r1") = length;
    PQRIG_STOP_IF_SIMULATED(PQRIG_PRINT, "r"(r0), "r"(r1));
}

/* Otherwise a line without its end would be lost, with the rest of the state, after the call. */
static void unbuffer(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
}

/* Unlike other constructors, the linker keeps it only along with pqrig_print_stream. */
__attribute__((section(".pqrig_stdio_constructor"))) static void (*const constructor)(void) =
    unbuffer;

void pqrig_print_stream(const char *text, size_t length) {
    __asm__ volatile("" : : "r"(&constructor));
    pqrig_print(text, length);
}
