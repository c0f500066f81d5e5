file(GLOB sources CONFIGURE_DEPENDS *.c replica/*.c session/*.c)
freshet_module(freshet_client_core SOURCES ${sources} USES freshet_protocol)
target_include_directories(freshet_client_core PUBLIC include)

if(FRESHET_CLIENT)
  add_subdirectory(program)
endif()
