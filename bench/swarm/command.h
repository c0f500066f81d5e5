#pragma once

/* freshet-bench swarm */
int swarm_command(int argc, char **argv);
