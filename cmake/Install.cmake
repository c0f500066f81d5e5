# What `cmake --install` gives. No installed file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(staging ${PROJECT_BINARY_DIR}/packaging)

# ---- Programs, each with a man page ----

get_property(programs GLOBAL PROPERTY FRESHET_PROGRAMS)
install(TARGETS ${programs})

# A page is made from the program's own --help, so the program has to run here.
if(NOT CMAKE_CROSSCOMPILING)
  set(script ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake)
  list(JOIN programs "," related)
  set(pages "")
  foreach(program IN LISTS programs)
    set(page ${staging}/${program}.1)
    add_custom_command(OUTPUT ${page} DEPENDS ${program} ${script} VERBATIM
      COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DPAGE=${page}
              -DVERSION=${PROJECT_VERSION} -DRELATED=${related} -P ${script})
    list(APPEND pages ${page})
  endforeach()
  add_custom_target(freshet_man_pages ALL DEPENDS ${pages})
  install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

foreach(service freshet-server freshet-gateway)
  if(TARGET ${service} AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    install(FILES packaging/systemd/${service}.service DESTINATION lib/systemd/system)
  endif()
endforeach()

# ---- Web folders: whatever the build tree has in share/freshet, where the gateway looks ----

cmake_path(SET web_root NORMALIZE ${CMAKE_INSTALL_BINDIR}/../share/freshet)
file(GLOB web_folders ${PROJECT_BINARY_DIR}/share/freshet/*)
foreach(folder IN LISTS web_folders)
  cmake_path(GET folder FILENAME name)
  file(REAL_PATH ${folder} source)
  install(DIRECTORY ${source}/ DESTINATION ${web_root}/${name} PATTERN *.md EXCLUDE)
endforeach()

# ---- Libraries ----

# Further arguments are linker flags that come before the library.
function(freshet_install_library part folder description)
  install(TARGETS freshet_${part} EXPORT freshet)
  install(DIRECTORY protocol/include/ ${folder}/include/ TYPE INCLUDE)

  set(name freshet-${part})
  string(JOIN " " libs ${ARGN} -l${name})
  file(RELATIVE_PATH to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(packaging/freshet.pc.in ${staging}/${name}.pc @ONLY)
  install(FILES ${staging}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(hooks "")
if(TARGET freshet_hooks)
  install(TARGETS freshet_hooks EXPORT freshet)
  set(hooks ${FRESHET_HOOKS_FLAGS} -lfreshet-hooks)
endif()
if(FRESHET_SERVER)
  freshet_install_library(server server "Write a game on Freshet" ${hooks})
endif()
if(FRESHET_CLIENT)
  freshet_install_library(client native-client "Play any Freshet game")
endif()
if(TARGET freshet_test)
  freshet_install_library(test testkit "Test a Freshet game in virtual time")
endif()

if(FRESHET_SERVER OR FRESHET_CLIENT)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/freshet)
  install(EXPORT freshet NAMESPACE freshet:: FILE freshetConfig.cmake DESTINATION ${package_folder})
  write_basic_package_version_file(${staging}/freshetConfigVersion.cmake
    COMPATIBILITY SameMajorVersion)
  install(FILES ${staging}/freshetConfigVersion.cmake DESTINATION ${package_folder})
endif()

# ---- Documents ----

install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES CHANGELOG.md TYPE DOC)
# What the pages link to lies where it does in the checkout.
install(DIRECTORY packaging/nginx DESTINATION ${CMAKE_INSTALL_DOCDIR}/packaging)
install(DIRECTORY server/games DESTINATION ${CMAKE_INSTALL_DOCDIR}/server)
install(DIRECTORY tests/vectors DESTINATION ${CMAKE_INSTALL_DOCDIR}/tests FILES_MATCHING PATTERN *.json)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE PATTERN examples/CMakeLists.txt EXCLUDE)
