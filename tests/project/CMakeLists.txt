# Checks of the tree as a whole, which no sanitizer would add to.
function(add_project_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS project
                                          ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endfunction()

set(python ${Python3_EXECUTABLE} -B)
add_project_test(docs_examples ${python} ${CMAKE_CURRENT_SOURCE_DIR}/docs_examples.py $<TARGET_FILE:bitflock>)
add_project_test(public_headers ${python} ${CMAKE_CURRENT_SOURCE_DIR}/public_headers.py)
add_project_test(include_order ${python} ${CMAKE_CURRENT_SOURCE_DIR}/include_order.py)
