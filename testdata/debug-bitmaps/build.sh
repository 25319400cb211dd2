#!/bin/sh
# Needs clang 23, the first to describe MC/DC bitmaps in DWARF. The result has no runtime, and is not for running.
clang -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc -ffile-prefix-map="$PWD"=. \
	-g -mllvm -profile-correlate=debug-info -c a.c
ld -e main a.o -o a
rm a.o
objcopy -R .comment a
