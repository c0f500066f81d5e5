#pragma once

/* freshet-bench capacity */
int capacity_command(int argc, char **argv);
