set(CMAKE_SYSTEM_PROCESSOR cortex-m3)
set(cpu_flags "-mcpu=cortex-m3 -mfloat-abi=soft")
include(${CMAKE_CURRENT_LIST_DIR}/arm-none-eabi.cmake)
