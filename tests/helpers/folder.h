#pragma once

/* A new, empty folder that is removed, with all in it, when the test's process ends. */
const char *scratch_folder(void);
