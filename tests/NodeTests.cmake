# Each of Node's test files as a CTest test, so that one scheduler overlaps all that mostly waits.
#
# ./dev test gives CTest three slots for each core. A file takes one, or two if it starts a browser
# or a display, or runs several of its tests at once.

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  js/*.test.js e2e/*.test.js packaging/*.test.js)
foreach(file IN LISTS files)
  string(REPLACE .test.js "" name ${file})
  add_test(NAME ${name} COMMAND node --test --test-reporter=spec tests/${file}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200
    ENVIRONMENT "FRESHET_BIN=${PROJECT_BINARY_DIR}/bin;${own_home}")
  file(STRINGS ${file} busy REGEX "startChromium|Xvfb|concurrency:")
  if(busy)
    set_tests_properties(${name} PROPERTIES PROCESSORS 2)
  endif()
endforeach()

# These judge delays or leases, so on two cores they have one busy neighbour at most.
set_tests_properties(e2e/freshness e2e/faults e2e/zones PROPERTIES PROCESSORS 4)

# The longest start first. CTest learns the order of the others from its last run.
set_tests_properties(packaging/packaging PROPERTIES COST 1000)
set_tests_properties(e2e/freshness e2e/faults e2e/zones packaging/parts PROPERTIES COST 500)
