# Only so that the project's own warnings, linters and tests reach the examples. Each has its own
# CMakeLists.
add_executable(starter starter/game.c)
freshet_compile(starter)
target_link_libraries(starter PRIVATE freshet::server)

add_executable(starter_test starter/test.c)
freshet_compile(starter_test)
target_link_libraries(starter_test PRIVATE freshet::test)
add_test(NAME starter COMMAND starter_test)

add_library(whist_game OBJECT whist/game.c whist/lobby.c whist/rules.c whist/table.c)
freshet_compile(whist_game)
target_include_directories(whist_game PRIVATE
  $<TARGET_PROPERTY:freshet::server,INTERFACE_INCLUDE_DIRECTORIES>)

add_executable(whist whist/main.c)
freshet_compile(whist)
target_link_libraries(whist PRIVATE whist_game freshet::server m)

add_executable(whist_test whist/test.c)
freshet_compile(whist_test)
target_link_libraries(whist_test PRIVATE whist_game freshet::test m)
add_test(NAME whist COMMAND whist_test)
