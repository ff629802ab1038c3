/* A virtual board: a debugger talks to it on a terminal, and the host, as to the core alone, on
 * standard input. virtual_board.py is its client.
 *
 * It has no clock of its own. Time passes as the debugger works, and when the host says so. */
#include <poll.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "../cpu/native.h"
#include "../cpu/requests.h"
#include "soc.h"

static struct pollfd inputs[] = {{STDIN_FILENO, POLLIN, 0}, {-1, POLLIN, 0}};
static struct pollfd *const host = &inputs[0], *const terminal = &inputs[1];

/* The terminal's descriptor, then the name of the chip. Its flash is blank, and its RAM is not. */
COMMAND(power_up) {
    static const Family *const families[] = {&stm32f407, &stm32l4r5, &nrf52840};
    const char *name = (const char *)(request->words + 1);
    size_t length = request->size - 4;
    for (unsigned i = 0; i < sizeof families / sizeof families[0]; i++)
        if (strlen(families[i]->name) == length && !memcmp(families[i]->name, name, length))
            chip.family = families[i];
    if (!chip.family || !cpu->memory.count)
        return "there is no model of this chip";
    for (Region *region = flash(); region < flash() + cpu->memory.count; region++)
        memset(region->bytes, region->writable ? 0xDB : 0xFF, region->size);
    cpu->system = &system_bus;
    terminal->fd = request->words[0];
    reset_chip();
    return NULL;
}

/* Whatever a debugger that was killed has left half said is forgotten. */
COMMAND(replug) {
    tcflush(terminal->fd, TCIOFLUSH);
    adapter_restart();
    return NULL;
}

COMMAND(pass_time) {
    if (!cpu->system)
        return "the board has no power";
    run_cycles(get64(request->words));
    return NULL;
}

COMMAND(set_defects) {
    chip.defects.bad_flash_writes = request->words[0];
    chip.defects.debug_locked = request->words[1];
    chip.defects.takes_debug_pins = chip.debug.pins_taken = request->words[2];
    return NULL;
}

COMMAND(add_overlay) {
    if (chip.defects.overlay_count == OVERLAYS)
        return "there is no room for another overlay";
    __auto_type overlay = &chip.defects.overlays[chip.defects.overlay_count++];
    overlay->address = request->words[0];
    overlay->word = request->words[1];
    return NULL;
}

COMMAND(take_tally) {
    put32(reply, chip.tally.option_address);
    put64(reply, chip.tally.bytes_programmed);
    put64(reply, chip.tally.debugger_accesses);
    chip.tally.option_address = 0;
    return NULL;
}

/* In the order of virtual_board.py's _Command. */
static const CommandEntry commands[] = {
    {power_up, 1}, {replug, 0}, {pass_time, 2}, {set_defects, 3}, {add_overlay, 2}, {take_tally, 0},
};

int main(void) {
    chip.cpu.hot_runs = HOT_RUNS;
    cpu_reset(&chip.cpu, 0, 1);
    for (;;) {
        if (poll(inputs, 2, -1) <= 0)
            continue;
        if (host->revents)
            answer_request(&chip.cpu, commands, sizeof commands / sizeof commands[0]);
        else if (terminal->revents & POLLIN)
            adapter_serve(terminal->fd);
        else
            terminal->fd = -1;
    }
}
