# The addon's library. ./dev godot builds it for each platform, against the standalone client.
cmake_minimum_required(VERSION 3.21)
project(freshet_godot LANGUAGES C)

set(GODOT godot CACHE STRING "The Godot that writes the GDExtension header")
set(FRESHET_CLIENT_LIBRARY "" CACHE FILEPATH "The client library to link")
set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)

get_filename_component(checkout ../.. ABSOLUTE)
include(${checkout}/cmake/Targets.cmake)

add_custom_command(OUTPUT gdextension_interface.h
  COMMAND ${GODOT} --headless --quiet --dump-gdextension-interface)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(freshet-godot MODULE ${sources} gdextension_interface.h)
freshet_compile(freshet-godot)
target_include_directories(freshet-godot SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_include_directories(freshet-godot PRIVATE
  ${checkout}/protocol/include ${checkout}/native-client/include)
target_link_libraries(freshet-godot PRIVATE ${FRESHET_CLIENT_LIBRARY} m)
if(WIN32)
  set_target_properties(freshet-godot PROPERTIES PREFIX "")
  target_link_options(freshet-godot PRIVATE -static)
else()
  # The client library lies beside this one, in a project and in an exported game.
  set_target_properties(freshet-godot PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  target_link_options(freshet-godot PRIVATE -Wl,--no-undefined)
endif()
