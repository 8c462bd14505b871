/* For tests that outgrow the real chip: QEMU lets its memories be resized, and the core stays a true Cortex-M0. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
REGION_ALIAS("BOOT", FLASH);
INCLUDE sections.ld
