# With FRESHET_STANDALONE, the client's dependencies are compiled from the source in that folder and
# linked in. They take the names that they otherwise have from pkg-config.
if(FRESHET_SERVER OR FRESHET_GATEWAY)
  message(FATAL_ERROR "FRESHET_STANDALONE builds only the client")
endif()

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)
if(WIN32)
  # MinGW's printf and strtod follow C99, and those of msvcrt.dll do not.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1 _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOGDI
    _USE_MATH_DEFINES)
  add_link_options(-static)
endif()

function(freshet_dependency name sources)
  file(GLOB sources ${FRESHET_STANDALONE}/${sources})
  add_library(${name} STATIC ${sources})
  add_library(PkgConfig::${name} ALIAS ${name})
  target_include_directories(${name} SYSTEM PUBLIC ${ARGN})
  target_compile_options(${name} PRIVATE -w)
endfunction()

freshet_dependency(ENET enet/*.c ${FRESHET_STANDALONE}/enet/include)
target_compile_definitions(ENET PRIVATE HAS_FCNTL HAS_POLL HAS_GETADDRINFO HAS_GETNAMEINFO
  HAS_INET_PTON HAS_INET_NTOP HAS_MSGHDR_FLAGS HAS_SOCKLEN_T)
target_link_libraries(ENET PUBLIC $<$<PLATFORM_ID:Windows>:ws2_32 winmm>)

freshet_dependency(UTF8PROC utf8proc/utf8proc.c ${FRESHET_STANDALONE}/utf8proc)
target_compile_definitions(UTF8PROC PUBLIC UTF8PROC_STATIC)

set(generated ${PROJECT_BINARY_DIR}/msgpack)
set(MSGPACK_ENDIAN_BIG_BYTE 0)
set(MSGPACK_ENDIAN_LITTLE_BYTE 1)
foreach(header sysdep.h pack_template.h)
  configure_file(${FRESHET_STANDALONE}/msgpack-c/cmake/${header}.in ${generated}/msgpack/${header})
endforeach()
freshet_dependency(MSGPACK msgpack-c/src/*.c
  ${FRESHET_STANDALONE}/msgpack-c/include ${generated} ${generated}/msgpack)

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(JANSSON_BUILD_DOCS OFF)
set(JANSSON_EXAMPLES OFF)
set(JANSSON_INSTALL OFF)
set(JANSSON_WITHOUT_TESTS ON)
set(HAVE_LOCALECONV OFF) # We call it only where the decimal point is a point.
add_subdirectory(${FRESHET_STANDALONE}/jansson jansson EXCLUDE_FROM_ALL)
target_include_directories(jansson SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/jansson/include)
target_compile_options(jansson PRIVATE -w)
add_library(PkgConfig::JANSSON ALIAS jansson)

set(OPENSSL_USE_STATIC_LIBS ON)
find_package(OpenSSL 3 REQUIRED)
add_library(PkgConfig::OPENSSL INTERFACE IMPORTED)
target_link_libraries(PkgConfig::OPENSSL INTERFACE OpenSSL::SSL OpenSSL::Crypto)
