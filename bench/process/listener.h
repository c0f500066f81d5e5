/* Starting the project's own programs, and learning which ports they took. */
#pragma once

#include "bench/process/child.h"
#include "support/address.h"
#include "support/files.h"

typedef struct NumberText {
    char text[24];
} NumberText;

NumberText number_text(uint64_t value);

/* Beside this program. Where the system does not say where that is, the search path decides. */
Path sibling_program(const char *name);

/* One of bench/scripts, which are installed in share/freshet/bench. */
Path script_path(const char *name);
#define NODE_NAME "Node.js 18 or later (Debian's nodejs)"

/* Gives it a state folder of its own, and returns once it has logged where it listens. */
bool listener_start(Child *child, const char *const *arguments, Address *address, Failure *failure);

/* On any free port, with no other flags. */
bool gateway_start(Child *child, Address server, Address *address, Failure *failure);
