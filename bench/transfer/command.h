/* freshet-bench transfer */
#pragma once

int transfer_command(int argc, char **argv);
