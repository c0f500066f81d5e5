#pragma once

/* freshet-bench stage */
int stage_command(int argc, char **argv);
