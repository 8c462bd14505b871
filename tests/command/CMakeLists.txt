# The command as its users meet it: each file runs the built program on inputs that it writes.
file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM module)
  string(REPLACE "test_" "command_" name ${module})
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m unittest ${module} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "BITFLOCK=$<TARGET_FILE:bitflock_command>" TIMEOUT 600)
endforeach()
