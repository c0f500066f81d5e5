# cmake -DPROGRAM=path -DPAGE=file -DVERSION=x.y.z -DRELATED=a,b -P ManPage.cmake
#
# Writes a man page from what the program and each of its commands print for --help: a usage line,
# some paragraphs, and tables whose rows are indented.

cmake_path(GET PROGRAM FILENAME name)

# Sets `usage` and `body`, as roff.
function(read_help)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" help "${help}")
  if(NOT help MATCHES "^Usage: ([^\n]+)\n\n(.+)$")
    message(FATAL_ERROR "${name} ${ARGN} --help does not start with a usage line")
  endif()
  set(usage "${CMAKE_MATCH_1}" PARENT_SCOPE)
  string(REGEX REPLACE "\n  ([^ \n]+)( [^ \n]+|)  +" "\n.TP\n\\\\fB\\1\\\\fI\\2\\\\fR\n" body
    "${CMAKE_MATCH_2}")
  string(REPLACE "\n\n" "\n.PP\n" body "${body}")
  set(body "${body}" PARENT_SCOPE)
endfunction()

read_help()
string(REGEX MATCH "^[^.,]+" summary "${body}")
string(REPLACE "\n" " " summary "${summary}")
string(REGEX MATCH "\nCommands:.*" command_table "${body}")
string(REGEX MATCHALL "fB[a-z]+" commands "${command_table}")
string(REPLACE ".PP\nOptions:" ".SH OPTIONS" body "${body}")
string(REPLACE ".PP\nCommands:" ".SH COMMANDS" body "${body}")
string(TOUPPER ${name} title)

set(page ".TH ${title} 1 \"\" \"Freshet ${VERSION}\"\n.nh\n.ad l\n")
string(APPEND page ".SH NAME\n${name} \\- ${summary}\n.SH SYNOPSIS\n${usage}\n")
string(APPEND page ".SH DESCRIPTION\n${body}")

list(TRANSFORM commands REPLACE "^fB" "")
foreach(command IN LISTS commands)
  read_help(${command})
  string(REPLACE ".PP\nOptions:\n" "" body "${body}")
  string(APPEND page ".SS ${usage}\n${body}")
endforeach()

string(REPLACE "," ";" related "${RELATED}")
list(REMOVE_ITEM related ${name})
list(TRANSFORM related REPLACE ".+" "\\\\fB\\0\\\\fR(1)")
list(JOIN related ", " related)
string(APPEND page ".SH EXIT STATUS\n0 on success, 1 on failure and 2 on wrong usage.\n")
file(WRITE ${PAGE} "${page}.SH SEE ALSO\n${related}\n")
