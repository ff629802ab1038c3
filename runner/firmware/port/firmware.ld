/* Code and static data. The host lays out the rest of RAM for each call: see placement.py. */
INCLUDE port/memory.ld

ENTRY(pqrig_reset)

SECTIONS {
    .text : {
        KEEP(*(.pqrig_vectors))
        *(.text*)
        *(.rodata*)
    } > flash

    .init_array : ALIGN(4) {
        pqrig_constructors = .;
        *(.pqrig_stdio_constructor)
        KEEP(*(.preinit_array SORT(.init_array.*)))
        KEEP(*(.init_array))
        pqrig_constructors_end = .;
    } > flash

    .ARM.exidx : {
        __exidx_start = .;
        *(.ARM.exidx*)
        __exidx_end = .;
    } > flash

    .port (NOLOAD) : { KEEP(*(.pqrig_port)) } > ram

    .data : ALIGN(8) {
        pqrig_data = .;
        *(.data*)
    } > ram AT > flash
    pqrig_data_image = LOADADDR(.data);

    /* Writable sections of other names come to lie here, and are copied with .data. */

    .bss (NOLOAD) : {
        pqrig_data_end = .;
        *(.bss* COMMON)
    } > ram

    /* And uninitialised ones here. */

    .heap (NOLOAD) : ALIGN(8) { pqrig_bss_end = .; } > ram

    PROVIDE(end = pqrig_bss_end);
    pqrig_ram_end = ORIGIN(ram) + LENGTH(ram);
}
