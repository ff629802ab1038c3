/* Prints the name of the counter that the harness will pick. Arguments: pqrig_open_counter's. */
#include <stdio.h>
#include <stdlib.h>

#include "port.h"

int main(int argc, char **argv) {
    const char *name = argc == 3 ? pqrig_open_counter(atoi(argv[1]), argv[2]) : NULL;
    if (!name) {
        perror("pinning to a core");
    }
    return !name || puts(name) < 0;
}
