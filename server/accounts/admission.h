/* Decides logins. Each ends with one call of the listener's on_decided, perhaps inside these. */
#pragma once

#include "server/accounts/accounts.h"

#define TEXT_FULL "The server is full"

/* Takes over a login that has just been read from `message`. */
void admission_begin(PendingLogin *login, FreshetValue message);

/* A cluster that has borrowed a login gives it back with one of these. */
void admission_continue(PendingLogin *login);
void admission_find_name_taken(PendingLogin *login);
void admission_refuse_as_playing(PendingLogin *login);
void admission_refuse(PendingLogin *login, const char *code, const char *text);
void admission_disconnect(PendingLogin *login, const char *code, const char *text);
