# The benchmark and the project's own tests run on this too.
file(GLOB sources CONFIGURE_DEPENDS network.c link/*.c)
freshet_module(freshet_network SOURCES ${sources} USES freshet_server_core freshet_client_core)

if(NOT FRESHET_CLIENT OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

# It looks inside the server and the client, so it holds a copy of both.
freshet_library(test freshet_network testkit expect.c overrides.c players.c requests.c settle.c test.c
  $<TARGET_OBJECTS:freshet_server_core> $<TARGET_OBJECTS:freshet_client_core>
  $<TARGET_OBJECTS:freshet_protocol>)
target_include_directories(freshet_test
  PRIVATE include
  INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/server/include>
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/native-client/include>)
# It keeps to that copy in a program that links the server's library as well.
target_link_options(freshet_test PRIVATE -Wl,-Bsymbolic-functions)
