bitflock_find_eigen()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(bitflock STATIC ${sources})
add_library(bitflock::bitflock ALIAS bitflock)
bitflock_configure(bitflock)
target_include_directories(bitflock PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_include_directories(bitflock SYSTEM PRIVATE $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(bitflock PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-math-errno
                                        -ffunction-sections -fdata-sections -Wdouble-promotion)
