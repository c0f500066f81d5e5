# A game is compiled against the public headers alone. The tests link it without its main.c.
function(freshet_game folder program)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(freshet_${folder} STATIC ${sources})
  freshet_compile(freshet_${folder})
  target_include_directories(freshet_${folder} PRIVATE
    ${PROJECT_SOURCE_DIR}/server/include ${PROJECT_SOURCE_DIR}/protocol/include)
  target_link_libraries(freshet_${folder} INTERFACE freshet_server_core)
  freshet_program(${program} SOURCES ${folder}/main.c USES freshet_${folder})
endfunction()

freshet_game(nanommo freshet-server)
freshet_game(arena freshet-arena)
freshet_game(summit freshet-summit)

# For the gateway's --web flag.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/freshet)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/arena/web ${PROJECT_BINARY_DIR}/share/freshet/arena
  SYMBOLIC)

# summit's page is a copy, in which three.js is a bundle of what the page uses.
set(FRESHET_NODE_MODULES ${PROJECT_SOURCE_DIR}/node_modules CACHE PATH "Where npm ci put three.js")
set(page ${CMAKE_CURRENT_SOURCE_DIR}/summit/web)
set(built_page ${PROJECT_BINARY_DIR}/share/freshet/summit)
set(esbuild ${FRESHET_NODE_MODULES}/.bin/esbuild)
file(MAKE_DIRECTORY ${built_page})
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${page}/*)
if(EXISTS ${esbuild})
  set(bundle COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${FRESHET_NODE_MODULES}
    ${esbuild} ${page}/summit/three.js --bundle --minify --format=esm --log-level=warning
    --outfile=${built_page}/summit/three.js)
elseif(PROJECT_IS_TOP_LEVEL)
  message(NOTICE "summit's page will lack three.js. For that, run `npm ci` and configure again.")
endif()
add_custom_command(OUTPUT summit_page.stamp DEPENDS ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${page} ${built_page}
  ${bundle}
  COMMAND ${CMAKE_COMMAND} -E touch summit_page.stamp)
add_custom_target(freshet_summit_page DEPENDS summit_page.stamp)
add_dependencies(freshet-summit freshet_summit_page)
