#pragma once

/* freshet-bench run */
int run_command(int argc, char **argv);
