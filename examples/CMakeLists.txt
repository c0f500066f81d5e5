# Only so that the project's own warnings and linters reach the starter. It has its own CMakeLists.
add_executable(starter starter/game.c)
freshet_compile(starter)
target_link_libraries(starter PRIVATE freshet::server)
