freshet_program(freshet-client
  SOURCES main.c headless/headless.c headless/lines.c headless/print.c
  USES freshet_client_core PkgConfig::UTF8PROC)
target_compile_definitions(freshet-client PRIVATE FRESHET_WINDOW=$<BOOL:${FRESHET_WINDOW}>)

if(FRESHET_WINDOW)
  pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2>=2.0.18 SDL2_ttf>=2.0.18)
  target_link_libraries(freshet-client PRIVATE PkgConfig::SDL2)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS window/*.c)
  target_sources(freshet-client PRIVATE ${sources})
endif()
