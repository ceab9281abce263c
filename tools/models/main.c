// demo_model FILE.glb: writes the demo scene.
#include <stdio.h>

#include "models/model.h"

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: demo_model FILE.glb\n", stderr);
        return 2;
    }
    model m = {0};
    model_demo(&m, 1);
    tuff_status status = model_save(&m.scene, argv[1]);
    if (status != TUFF_OK) fprintf(stderr, "%s\n", tuff_last_error());
    model_free(&m);
    return status != TUFF_OK;
}
