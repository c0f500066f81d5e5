/* Commands and held input: checked against the schema here, and then put in the inbox. */
#pragma once

#include "server/sessions/sessions.h"

/* A command with a `problem` still counts, so that both sides number the later ones alike. */
void commands_on_command(Connection *connection, Items items, const char *problem);
void commands_on_input(Connection *connection, Items items);
