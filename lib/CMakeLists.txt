# A function, because the firmware's tests build the library a second time, for size.
function(bitflock_add_library name)
  bitflock_find_eigen()
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  bitflock_configure(${name})
  # The C++ headers need C++17. A project in C alone has no C++ compiler to ask that of.
  target_compile_features(${name} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE ${folder})
  target_include_directories(${name} SYSTEM PRIVATE $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${name} PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-math-errno
                                         -ffunction-sections -fdata-sections -Wdouble-promotion)
  target_link_libraries(${name} PRIVATE m)
endfunction()

bitflock_add_library(bitflock)
add_library(bitflock::bitflock ALIAS bitflock)
