#include "summit.h"

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &summit_game);
}
