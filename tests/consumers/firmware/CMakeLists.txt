cmake_minimum_required(VERSION 3.21)
project(firmware LANGUAGES CXX)

if(BITFLOCK_DIR)
  add_subdirectory(${BITFLOCK_DIR} bitflock)
else()
  find_package(bitflock REQUIRED)
endif()

# runtime/ and board/ are copies from ports/cortex_m, standing in for a project's own start-up code.
add_executable(firmware.elf main.cpp runtime/startup.cpp runtime/semihosting.cpp)
target_include_directories(firmware.elf PRIVATE board)
target_link_directories(firmware.elf PRIVATE runtime)
target_link_options(firmware.elf PRIVATE -nostartfiles -T${PROJECT_SOURCE_DIR}/board/memory.ld)
target_link_libraries(firmware.elf PRIVATE bitflock::bitflock)
