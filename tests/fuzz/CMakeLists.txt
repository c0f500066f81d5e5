# Compiled in every test build, so that no change leaves them behind, and linked only for fuzzing.
freshet_module(freshet_fuzz_common
  SOURCES fuzz.c ../helpers/sandbox.c
  USES freshet_server_core freshet_quic)
add_custom_target(fuzzers)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM target)
  if(FRESHET_FUZZ)
    add_executable(${target} ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  else()
    add_library(${target} OBJECT ${source})
  endif()
  freshet_compile(${target})
  target_link_libraries(${target} PRIVATE freshet_fuzz_common)
  add_dependencies(fuzzers ${target})
endforeach()
