/* The commands of freshet-bench. Each is called as main is, with its own name in argv[0]. */
#pragma once

int run_command(int argc, char **argv);
int battle_command(int argc, char **argv);
int capacity_command(int argc, char **argv);
int stage_command(int argc, char **argv);
int floor_command(int argc, char **argv);
int browsers_command(int argc, char **argv);
int growth_command(int argc, char **argv);
int ranks_command(int argc, char **argv);
int queue_command(int argc, char **argv);
int transfer_command(int argc, char **argv);
int bots_command(int argc, char **argv);
int swarm_command(int argc, char **argv);
int relay_command(int argc, char **argv);
