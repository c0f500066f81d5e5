/* What the operating system lets a process use. */
#pragma once

/* As far as it goes: a socket for each bot is more than the usual 1,024. */
void raise_file_limit(void);
