# Only so that the project's own warnings and linters reach the starter. It has its own CMakeLists.
add_executable(starter starter/game.c)
freshet_compile(starter)
target_link_libraries(starter PRIVATE freshet::server)

add_executable(starter_test starter/test.c)
freshet_compile(starter_test)
target_link_libraries(starter_test PRIVATE freshet::test)
add_test(NAME starter COMMAND starter_test)
