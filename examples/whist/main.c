#include "whist.h"

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &whist);
}
