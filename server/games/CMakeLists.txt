# A game is compiled against the public headers alone.
function(freshet_game target)
  add_library(${target} STATIC ${ARGN})
  freshet_compile(${target})
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/server/include ${PROJECT_SOURCE_DIR}/protocol/include)
  target_link_libraries(${target} INTERFACE freshet_server_core)
endfunction()

freshet_game(freshet_nanommo nanommo/nanommo.c nanommo/far_chat.c nanommo/portals.c)
freshet_program(freshet-server SOURCES nanommo/main.c USES freshet_nanommo)

freshet_game(freshet_arena
  arena/arena.c arena/bolt.c arena/damage.c arena/drone.c arena/fighter.c arena/items.c arena/map.c
  arena/match.c arena/physics.c arena/route.c arena/scoreboard.c arena/stealth.c arena/weapons.c)
freshet_program(freshet-arena SOURCES arena/main.c USES freshet_arena)

# For the gateway's --web flag.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/freshet)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/arena/web ${PROJECT_BINARY_DIR}/share/freshet/arena
  SYMBOLIC)
