# The public libraries, freshet::server and freshet::client.

# Until 1.0, the layout of the structs may change with each minor version.
set(FRESHET_ABI_VERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Every object of `core` and of the protocol goes in, since the linker would take only those that
# something calls. Further arguments are the objects of the protocol.
function(freshet_library name core folder)
  set(target freshet_${name})
  add_library(${target} SHARED ${FRESHET_ON_DEMAND} $<TARGET_OBJECTS:${core}> ${ARGN})
  add_library(freshet::${name} ALIAS ${target})
  freshet_compile(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME freshet-${name} EXPORT_NAME ${name} LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # An engine copies a standalone library as one file, under a name that must not change.
  if(NOT FRESHET_STANDALONE)
    set_target_properties(${target} PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION ${FRESHET_ABI_VERSION})
  endif()
  target_link_libraries(${target} PRIVATE ${core})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/protocol/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# A DLL has no hidden visibility. It exports what a .def file lists, which is what the headers
# declare. MSVC makes an import library of its own from the same file.
function(freshet_export_dll target)
  set(definitions "LIBRARY freshet-client.dll\nEXPORTS\n")
  foreach(header IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nFRESHET_API[^(]+" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*[ *\n](freshet_[a-z0-9_]+)$" "  \\1\n")
    string(APPEND definitions ${declarations})
  endforeach()
  set(file ${PROJECT_BINARY_DIR}/lib/freshet-client.def)
  file(CONFIGURE OUTPUT ${file} CONTENT "${definitions}")
  target_sources(${target} PRIVATE ${file})
  set_target_properties(${target} PROPERTIES PREFIX ""
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

set(protocol_objects $<TARGET_OBJECTS:freshet_protocol>)
if(FRESHET_SERVER)
  freshet_library(server freshet_server_core server ${protocol_objects})
endif()
if(FRESHET_CLIENT)
  freshet_library(client freshet_client_core native-client
    "$<FILTER:${protocol_objects},EXCLUDE,/enet/(hooks|pool)\\.c>")
  if(WIN32)
    freshet_export_dll(freshet_client ${PROJECT_SOURCE_DIR}/protocol/include/freshet/value.h
      ${PROJECT_SOURCE_DIR}/native-client/include/freshet/client.h)
  elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # A thread of ours may outlast its client, so the code stays when an engine unloads it.
    target_link_options(freshet_client PRIVATE -Wl,-z,nodelete -Wl,--exclude-libs,ALL)
  endif()
endif()

if(NOT FRESHET_SERVER OR NOT TARGET freshet_enet_overrides)
  return()
endif()

# libfreshet-hooks.a, which takes ENet's overrides into a game's executable. The game calls none of
# them, so the linker has to be told to take them, and to let ENet see them.
add_library(freshet_hooks STATIC ${FRESHET_ON_DEMAND} $<TARGET_OBJECTS:freshet_enet_overrides>)
set_target_properties(freshet_hooks PROPERTIES
  OUTPUT_NAME freshet-hooks EXPORT_NAME hooks LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(FRESHET_HOOKS_FLAGS -Wl,--undefined=enet_time_get)
foreach(symbol enet_time_get enet_socket_send enet_socket_receive enet_malloc enet_free)
  list(APPEND FRESHET_HOOKS_FLAGS -Wl,--export-dynamic-symbol=${symbol})
endforeach()
target_link_options(freshet_hooks INTERFACE ${FRESHET_HOOKS_FLAGS})

set(refused $<BOOL:$<TARGET_PROPERTY:FRESHET_NO_HOOKS>>)
target_link_libraries(freshet_server INTERFACE
  $<$<AND:${FRESHET_IS_EXECUTABLE},$<NOT:${refused}>>:$<TARGET_NAME:freshet_hooks>>)
