include(GNUInstallDirs)
include(dependencies.cmake)

# Everything but main, so that tests and fuzzers link the same code.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(bitflock_port STATIC ${sources})
bitflock_configure(bitflock_port)
target_include_directories(bitflock_port PUBLIC .)
target_link_libraries(bitflock_port
  PUBLIC bitflock fmt::fmt FastFloat::fast_float tsl::robin_map Threads::Threads
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json libcsv::libcsv utf8proc::utf8proc)

add_executable(bitflock_command main.cpp)
bitflock_configure(bitflock_command)
set_target_properties(bitflock_command PROPERTIES OUTPUT_NAME bitflock RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(bitflock_command PRIVATE BITFLOCK_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(bitflock_command PRIVATE bitflock_port)
install(TARGETS bitflock_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
