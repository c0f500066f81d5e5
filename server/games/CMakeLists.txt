# A game is compiled against the public headers alone.
function(freshet_game target)
  add_library(${target} STATIC ${ARGN})
  freshet_compile(${target})
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/server/include ${PROJECT_SOURCE_DIR}/protocol/include)
  target_link_libraries(${target} INTERFACE freshet_server_core)
endfunction()

freshet_game(freshet_nanommo nanommo/nanommo.c)
freshet_program(freshet-server SOURCES nanommo/main.c USES freshet_nanommo)
