cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

if(BITFLOCK_URL)
  include(FetchContent)
  FetchContent_Declare(bitflock GIT_REPOSITORY ${BITFLOCK_URL} GIT_TAG main)
  FetchContent_MakeAvailable(bitflock)
else()
  find_package(bitflock 0.1 REQUIRED)
endif()

add_executable(consumer main.c)  # A copy of ports/cortex_m/examples/in_c.c.
target_link_libraries(consumer PRIVATE bitflock::bitflock)
