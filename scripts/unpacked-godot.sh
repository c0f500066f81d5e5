#!/bin/sh
# Runs the Godot in root/ beside this file through that tree's own loader. See godot.sh.
usr=$(dirname "$(readlink -f "$0")")/root/usr
lib=$usr/lib/x86_64-linux-gnu
exec "$lib/ld-linux-x86-64.so.2" --library-path "$lib:$lib/pulseaudio" "$usr/bin/godot" "$@"
