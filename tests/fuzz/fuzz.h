/* What the fuzz targets share. README.md says how to run them. */
#pragma once

#include "protocol/transport/transport.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An input is a script: steps, each a letter and its bytes, with C1 C1 between them. msgpack and
 * UTF-8 never use that byte, and unlike a length it survives an insertion. */
typedef struct Script {
    Bytes rest;
    uint8_t action;
    Bytes bytes; /* An allocation of their own, so that ASan sees a read past either end. */
    size_t steps;
} Script;

/* Call it until it returns false. */
bool script_next(Script *script);

/* For a step that lets time pass: up to a minute, and mostly far less. */
Micros script_pause(const Script *script);

/* A network on which nothing arrives. Targets call the handlers themselves, and so need no
 * handshake, whose random numbers no fuzzer could guess. */
extern const DatagramIo SILENT_NETWORK;

/* Aborts unless a browser could parse it. */
void assert_is_json(Bytes text);
