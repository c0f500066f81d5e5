/* A key may have any name and look like anything, so only the program that reads it knows what it
 * is. That program leaves a mark in the shared_state_folder, and the gateway serves no marked file.
 * A mark outlasts the program, since the gateway may run while the server does not. */
#pragma once

#include <stdbool.h>

/* Does nothing where there is no such file, or no folder for the mark. */
void private_file_mark(const char *path);
bool private_file_is_marked(const char *path);
