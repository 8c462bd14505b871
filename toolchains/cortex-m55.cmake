set(CMAKE_SYSTEM_PROCESSOR cortex-m55)
set(cpu_flags "-mcpu=cortex-m55 -mfloat-abi=hard")
include(${CMAKE_CURRENT_LIST_DIR}/arm-none-eabi.cmake)
