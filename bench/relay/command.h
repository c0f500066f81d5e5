#pragma once

/* `freshet-bench link`. Returns the exit status. */
int relay_command(int argc, char **argv);
