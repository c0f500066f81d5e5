#pragma once

/* freshet-bench bots */
int bots_command(int argc, char **argv);
