# A game is compiled against the public headers alone. The tests link it without its main.c.
function(freshet_game folder program)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(freshet_${folder} STATIC ${sources})
  freshet_compile(freshet_${folder})
  target_include_directories(freshet_${folder} PRIVATE
    ${PROJECT_SOURCE_DIR}/server/include ${PROJECT_SOURCE_DIR}/protocol/include)
  target_link_libraries(freshet_${folder} INTERFACE freshet_server_core)
  freshet_program(${program} SOURCES ${folder}/main.c USES freshet_${folder})
endfunction()

freshet_game(nanommo freshet-server)
freshet_game(arena freshet-arena)

# For the gateway's --web flag.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/freshet)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/arena/web ${PROJECT_BINARY_DIR}/share/freshet/arena
  SYMBOLIC)
