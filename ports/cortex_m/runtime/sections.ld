/* Included by a board's script, which defines the regions BOOT, FLASH and RAM. */
ENTRY(reset_handler)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > BOOT
  .text : { *(.text .text.*) } > FLASH
  .rodata : { *(.rodata .rodata.* .ARM.extab*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : ALIGN(4) {
    constructors_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    constructors_end = .;
  } > FLASH
  .data : ALIGN(8) {
    data_start = .;
    *(.data .data.*)
    data_end = .;
  } > RAM AT > FLASH
  .bss (NOLOAD) : ALIGN(8) {
    bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(8);
    bss_end = .;
  } > RAM
  /DISCARD/ : { *(.fini_array*) }
}

data_image = LOADADDR(.data);
end = bss_end; /* Where newlib starts the heap of a program that has one. */
stack_top = ORIGIN(RAM) + LENGTH(RAM);

/* 1 KB for the library, and the rest for the application and an interrupt. */
ASSERT(stack_top - bss_end >= 1536, "less than 1.5 KB of RAM is left for the stack")
