#!/usr/bin/python3
"""Logs in, walks to a point and leaves, printing what it sees on the way."""

import argparse
import sys

from client import Client, Closed


def walk(client: Client, goal: tuple[int, int]) -> None:
    while not any(entity.owned for entity in client.slots.values()):
        client.poll()
    walks = [op["name"] for op in client.schema["commands"] if op.get("role") == "walk"]
    if not walks:
        sys.exit("this game has no command for walking")
    client.command(walks[0], goal)

    printed: set[str] = set()
    arrived = False
    while True:
        client.poll()
        for op, value in client.inbox:
            print(op, value, flush=True)
        client.inbox.clear()
        lines = set()
        for entity in client.slots.values():
            position = client.position(entity)
            at = ",".join(f"{axis:g}" for axis in position)
            lines.add(f"{entity.kind} {entity.id} at {at} {entity.fields}")
            if entity.owned and position[:2] == goal and not arrived:
                arrived = True
                client.leave()
        for line in sorted(lines - printed):
            print(line, flush=True)
        printed = lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("x", type=int)
    parser.add_argument("y", type=int)
    parser.add_argument("--name", default="python")
    parser.add_argument("--server", default="127.0.0.1:48888", metavar="HOST:PORT")
    args = parser.parse_args()
    host, _, port = args.server.rpartition(":")
    try:
        walk(Client(host, int(port), args.name), (args.x, args.y))
    except Closed as closed:
        code, text = closed.args
        sys.exit(0 if code == "left" else f"{code}: {text}")


if __name__ == "__main__":
    main()
