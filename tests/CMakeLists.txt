pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB helper_sources CONFIGURE_DEPENDS helpers/*.c)
freshet_module(freshet_test_helpers
  SOURCES ${helper_sources}
  USES freshet_sim freshet_nanommo PkgConfig::CRITERION)
target_compile_definitions(freshet_test_helpers PUBLIC
  FRESHET_VECTORS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/vectors")

# No test touches the developer's own keys and saves.
set(home ${CMAKE_CURRENT_BINARY_DIR}/home)
set(own_home XDG_DATA_HOME=${home} XDG_STATE_HOME=${home} STATE_DIRECTORY=)

# One program for each folder of *_test.c files. Further arguments are libraries.
function(freshet_suite folder)
  freshet_bare_suite(${folder} freshet_test_helpers ${ARGN})
endfunction()

function(freshet_bare_suite folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.c)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  freshet_compile(${folder}_tests)
  target_link_libraries(${folder}_tests PRIVATE ${ARGN})
  # Criterion's own parallel runs mix up timeouts, and it passes leaks unless they abort.
  add_test(NAME ${folder} COMMAND ${folder}_tests --jobs 1)
  set_tests_properties(${folder} PROPERTIES TIMEOUT 600 PROCESSORS 2
    ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1;${own_home}"
    PASS_REGULAR_EXPRESSION "Tested: [1-9][0-9]* \\| Passing: [0-9]+ \\| Failing: 0 \\| Crashing: 0"
    FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
endfunction()

freshet_suite(support)
freshet_suite(protocol)
freshet_suite(server)
freshet_suite(store freshet_process)
target_sources(store_tests PRIVATE store/nats.c)
freshet_suite(client)
freshet_suite(scenario)
# These see only what a game's author does.
freshet_bare_suite(kit freshet::test PkgConfig::CRITERION)
target_sources(kit_tests PRIVATE kit/shop.c)
freshet_suite(threads)
if(FRESHET_SANITIZE_THREADS)
  target_sources(threads_tests PRIVATE threads/runner.c protocol/lanes_test.c)
endif()
freshet_suite(bench freshet_bench)
freshet_suite(arena freshet_arena)
freshet_suite(summit freshet_bench)
freshet_suite(gateway freshet_quic)
if(FRESHET_WINDOW)
  pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2 SDL2_ttf)
  freshet_suite(window PkgConfig::SDL2 PkgConfig::UTF8PROC)
  file(GLOB_RECURSE window_sources CONFIGURE_DEPENDS ../native-client/program/window/*.c)
  target_sources(window_tests PRIVATE window/screen.c ${window_sources})
endif()

# The games of the end-to-end tests, one for each file.
file(GLOB game_sources CONFIGURE_DEPENDS e2e/games/*.c)
foreach(source IN LISTS game_sources)
  cmake_path(GET source STEM game)
  add_executable(${game} ${source})
  freshet_compile(${game})
  target_link_libraries(${game} PRIVATE freshet_server_core)
endforeach()

if(FRESHET_NODE_TESTS)
  include(NodeTests.cmake)
endif()
