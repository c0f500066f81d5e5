# The programs that windows.test.js runs under Wine.
add_custom_target(windows_fixtures)
foreach(name engine trust_ca)
  add_executable(${name} ${name}_windows.c)
  freshet_compile(${name})
  target_link_libraries(${name} PRIVATE crypt32)
  target_include_directories(${name} PRIVATE
    $<TARGET_PROPERTY:freshet_client,INTERFACE_INCLUDE_DIRECTORIES>)
  add_dependencies(windows_fixtures ${name})
endforeach()
target_link_libraries(engine PRIVATE freshet::client)
