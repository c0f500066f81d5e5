freshet_program(freshet-client
  SOURCES main.c headless/headless.c headless/lines.c headless/print.c
  USES freshet_client_core PkgConfig::UTF8PROC)
target_compile_definitions(freshet-client PRIVATE FRESHET_WINDOW=$<BOOL:${FRESHET_WINDOW}>)

if(FRESHET_WINDOW)
  pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2>=2.0.18 SDL2_ttf>=2.0.18)
  target_link_libraries(freshet-client PRIVATE PkgConfig::SDL2)
  target_sources(freshet-client PRIVATE
    window/chat.c window/controls.c window/display.c window/editor.c window/play.c window/roles.c
    window/traffic.c window/window.c
    window/draw/canvas.c window/draw/hash.c window/draw/text.c
    window/hud/chat_panel.c window/hud/dialog.c window/hud/field.c window/hud/hud.c
    window/hud/network_panel.c
    window/world/camera.c window/world/figures.c window/world/ground.c window/world/scene.c)
endif()
