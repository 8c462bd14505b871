include(FetchContent)

# Gives one of our targets the project's dialect and warnings. Nothing here reaches a consumer.
function(bitflock_configure target)
  target_compile_features(${target} PRIVATE cxx_std_17)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-psabi
                                           $<$<BOOL:${BITFLOCK_WERROR}>:-Werror>)
endfunction()

# Downloads a pinned header-only package without running its build, and wraps it as the imported `target`.
function(bitflock_fetch_headers target repository tag include_dir)
  string(MAKE_C_IDENTIFIER "bitflock_${target}" name)
  string(TOLOWER ${name} name)
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${name}_SOURCE_DIR}/${include_dir})
endfunction()

macro(bitflock_find_eigen)
  find_package(Eigen3 3.4 QUIET NO_MODULE)
  if(NOT TARGET Eigen3::Eigen)
    bitflock_fetch_headers(Eigen3::Eigen https://gitlab.com/libeigen/eigen.git 3.4.0 .)
  endif()
endmacro()
