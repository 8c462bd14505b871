# Per core: the folder in boards/, and QEMU's machine.
set(cortex-m0 microbit microbit)
set(cortex-m3 mps2 mps2-an385)
set(cortex-m4f mps2 mps2-an386)
set(cortex-m7 mps2 mps2-an500)
set(cortex-m33 an505 mps2-an505)
set(cortex-m55 an547 mps3-an547)
list(GET ${CMAKE_SYSTEM_PROCESSOR} 0 board)
list(GET ${CMAKE_SYSTEM_PROCESSOR} 1 machine)
set(BITFLOCK_BOARD_DIR ${CMAKE_CURRENT_SOURCE_DIR}/boards/${board} CACHE INTERNAL "")
set(BITFLOCK_QEMU_MACHINE ${machine} CACHE INTERNAL "")

add_library(bitflock_board STATIC runtime/startup.cpp runtime/semihosting.cpp runtime/ticks.cpp)
bitflock_configure(bitflock_board)
target_include_directories(bitflock_board PUBLIC runtime boards/${board})
target_link_options(bitflock_board INTERFACE -nostartfiles -L${CMAKE_CURRENT_SOURCE_DIR}/runtime)

# Makes the executable `target` an image for the board, which add_test() runs under QEMU. ENLARGED lifts the
# micro:bit's memory limits; the other boards have megabytes anyway.
function(bitflock_image target)
  set(script ${BITFLOCK_BOARD_DIR}/memory.ld)
  set(qemu qemu-system-arm -M ${BITFLOCK_QEMU_MACHINE} -display none -monitor none -nic none -semihosting)
  if("ENLARGED" IN_LIST ARGN AND BITFLOCK_QEMU_MACHINE STREQUAL "microbit")
    set(script ${BITFLOCK_BOARD_DIR}/enlarged.ld)
    list(APPEND qemu -global nrf51-soc.flash-size=0x400000 -global nrf51-soc.sram-size=0x400000)
  endif()
  target_link_libraries(${target} PRIVATE bitflock_board)
  target_link_options(${target} PRIVATE -T${script})
  set_target_properties(${target} PROPERTIES SUFFIX .elf LINK_DEPENDS ${script}
                                             CROSSCOMPILING_EMULATOR "${qemu};-kernel")
endfunction()
