/* The core boots from its tightly coupled memory; code and data go in the two larger SRAMs. */
MEMORY {
  BOOT (rx) : ORIGIN = 0, LENGTH = 512K
  FLASH (rx) : ORIGIN = 0x01000000, LENGTH = 2M
  RAM (rw) : ORIGIN = 0x21000000, LENGTH = 4M
}
INCLUDE sections.ld
