# Images for tools/gates.py to inspect, each linked at -O2 (the preset's own library) and at -Os.
bitflock_add_library(bitflock_small)
target_compile_options(bitflock_small PRIVATE -Os -g1)
set(library_O2 bitflock)
set(library_Os bitflock_small)
get_target_property(demo_sources bitflock_demo SOURCES)
list(TRANSFORM demo_sources PREPEND ${PROJECT_SOURCE_DIR}/ports/cortex_m/)

foreach(level O2 Os)
  set(library ${library_${level}})
  # A compiler cache would not bring back these two side files.
  target_compile_options(${library} PRIVATE -fcallgraph-info=su -fdump-tree-optimized)
  set_target_properties(${library} PROPERTIES CXX_COMPILER_LAUNCHER "")

  set(images "")
  macro(add_image name)
    add_executable(${name}_${level} ${ARGN})
    bitflock_configure(${name}_${level})
    bitflock_image(${name}_${level} ENLARGED)
    target_compile_options(${name}_${level} PRIVATE -${level})
    target_link_libraries(${name}_${level} PRIVATE ${library})
    # Lets an image that uses the heap link, so that the gate can name what it found.
    target_link_options(${name}_${level} PRIVATE -specs=nosys.specs)
    list(APPEND images ${name}_${level})
  endmacro()
  macro(add_detector_image name input method)
    add_image(${name} detector.cpp)
    target_compile_definitions(${name}_${level} PRIVATE INPUT=${input} METHOD=${method})
  endmacro()

  add_image(empty empty.cpp)
  add_image(demo ${demo_sources})
  add_detector_image(spectral binary spectral)
  add_detector_image(sdp binary sdp)
  add_detector_image(real real spectral)
  add_image(c ${PROJECT_SOURCE_DIR}/ports/cortex_m/examples/in_c.c)
  add_image(painted painted.cpp)
  target_include_directories(painted_${level} PRIVATE ../support ../..)
  add_image(whole empty.cpp $<TARGET_OBJECTS:${library}>)
  target_link_options(whole_${level} PRIVATE -Wl,--gc-keep-exported,--emit-relocs)

  get_target_property(emulator painted_${level} CROSSCOMPILING_EMULATOR)
  get_target_property(library_dir ${library} BINARY_DIR)
  add_figures(gates_${level} gates.py --level ${level} --library $<TARGET_FILE:${library}>
              --objects ${library_dir}/CMakeFiles/${library}.dir --images ${CMAKE_CURRENT_BINARY_DIR}
              ${emulator})
  add_dependencies(run_gates_${level} ${images})
endforeach()

# A build for size has a kernel of its own, so it is timed too, and must give the same counts.
function(add_small_program name source support)
  add_executable(${name} ${source})
  bitflock_configure(${name})
  bitflock_image(${name} ENLARGED)
  target_link_libraries(${name} PRIVATE bitflock_small ${support})  # The first archive supplies every symbol.
endfunction()
add_small_program(measure_small ../measure/detection.cpp measure)
target_compile_definitions(measure_small PRIVATE BUILT_FOR_SIZE)
add_figures(measure_small measure.py ${emulator} $<TARGET_FILE:measure_small>)
add_small_program(core_portable_small ../../core/portable/identical_test.cpp test_main)
add_test(NAME core_portable_small COMMAND core_portable_small)

if(BITFLOCK_QEMU_MACHINE STREQUAL "microbit")
  add_executable(smallest smallest.cpp)
  bitflock_configure(smallest)
  bitflock_image(smallest)
  target_link_libraries(smallest PRIVATE measure)
  add_test(NAME fits_in_16_kb COMMAND smallest)
endif()
