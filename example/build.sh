#!/bin/sh
# Rebuilds the example's binary and profile. Needs clang 18 or later; run it from the repository's root.
set -eu
"${CC:-clang}" -Wall -Wextra -Werror -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc \
	-fcoverage-compilation-dir=. -Wl,--build-id -s example/calendar.c -o example/calendar
LLVM_PROFILE_FILE=example/calendar.profraw example/calendar
