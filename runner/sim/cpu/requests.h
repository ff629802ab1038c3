/* The simulator as a child process. machine.py is its client.
 *
 * A request is a command, a length and that many bytes; a reply is a status, a length and that many
 * bytes. Numbers are little-endian words, and a 64-bit one is two. A status other than zero comes
 * with a message. */
#pragma once

#include "cpu.h"

enum { MAX_TRANSFER = 1 << 20, MAX_REQUEST = MAX_TRANSFER + 4, MAX_REPLY = 16 << 20 };

typedef struct {
    uint32_t size; /* in bytes */
    uint32_t words[MAX_REQUEST / 4];
} Request;

typedef struct {
    uint32_t size;
    uint8_t bytes[MAX_REPLY];
} Reply;

/* Returns NULL, or why the request is refused. */
typedef const char *Command(Cpu *cpu, const Request *request, Reply *reply);
#define COMMAND(name)                                                                              \
    static const char *name(__attribute__((unused)) Cpu *cpu,                                      \
                            __attribute__((unused)) const Request *request,                        \
                            __attribute__((unused)) Reply *reply)

typedef struct {
    Command *run;
    uint32_t least_words;
} CommandEntry;

/* A program that is more than the core numbers its own commands from here. */
enum { FIRST_EXTRA_COMMAND = 64 };

void put32(Reply *reply, uint32_t value);
void put64(Reply *reply, uint64_t value);
uint64_t get64(const uint32_t *words);

/* Waits for one request and answers it. Exits when the host has gone. */
void answer_request(Cpu *cpu, const CommandEntry *extras, unsigned extra_count);
