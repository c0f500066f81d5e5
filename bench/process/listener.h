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

/* Gives it a state folder of its own, and returns once it has logged where it listens. */
bool listener_start(Child *child, const char *const *arguments, Address *address, Failure *failure);

/* Returns once it has logged where its admin port is. */
bool listener_await_admin(Child *child, Address *address, Failure *failure);

/* On any free port, with no other flags. */
bool gateway_start(Child *child, Address server, Address *address, Failure *failure);
