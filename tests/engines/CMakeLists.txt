# Only so that the linters reach these files. The tests of ./dev engines compile them themselves.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(engine_fixtures OBJECT EXCLUDE_FROM_ALL ${sources})
freshet_compile(engine_fixtures)
target_link_libraries(engine_fixtures PRIVATE freshet::server freshet::client)
