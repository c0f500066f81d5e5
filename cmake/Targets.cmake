# How every target of the project is compiled.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
  endif()
endif()

# In a usage requirement, this asks about the target that links it.
set(FRESHET_IS_EXECUTABLE $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)

# Inside a game's project, only what the game links is built.
set(FRESHET_ON_DEMAND "")
if(NOT PROJECT_IS_TOP_LEVEL AND NOT FRESHET_INSTALL)
  set(FRESHET_ON_DEMAND EXCLUDE_FROM_ALL)
endif()

function(freshet_compile target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(${target} PRIVATE _DEFAULT_SOURCE _DARWIN_C_SOURCE)
  # Assertions guard our own mistakes and cost little, so optimised builds keep them.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes
    -Wmissing-prototypes -Wvla -UNDEBUG $<$<BOOL:${FRESHET_WERROR}>:-Werror>)
  # Our integer constants are enumerators, and are meant for arithmetic.
  target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-enum-float-conversion>)
  # On Windows, GCC would check formats against the printf of msvcrt.dll, which we do not use, and
  # warn of each isfinite in MinGW's math.h.
  target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Windows>:-Wno-format -Wno-float-conversion>)
  if(FRESHET_FUZZ)
    target_compile_definitions(${target} PRIVATE FRESHET_FUZZING)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  if(FRESHET_SANITIZE OR FRESHET_FUZZ OR FRESHET_SANITIZE_THREADS)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    if(FRESHET_SANITIZE_THREADS)
      set(sanitizers -fsanitize=thread)
    endif()
    target_compile_options(${target} PRIVATE ${sanitizers} -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE ${sanitizers})
  endif()
endfunction()

# An internal library, built when something links it. Its headers are included by their path from
# the project's root.
function(freshet_module target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${ARG_SOURCES})
  freshet_compile(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC ${ARG_USES})
endfunction()

# A program that is installed, with a man page made from its --help.
function(freshet_program target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
  add_executable(${target} ${ARG_SOURCES})
  freshet_compile(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${target} PRIVATE ${ARG_USES})
  set_property(GLOBAL APPEND PROPERTY FRESHET_PROGRAMS ${target})
endfunction()
