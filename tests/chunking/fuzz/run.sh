#!/bin/sh
# Fuzz the C code under AddressSanitizer and UBSan, with SSE2 and without.   Usage: run.sh [ROUNDS [SEED]]
set -eu
here=$(dirname "$0")
native=$here/../../../src/peeksum/chunking/native
rounds=${1:-20000}
seed=${2:-$(date +%s)}
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

for variant in PEEKSUM_NATIVE PEEKSUM_PORTABLE; do
    ${CC:-gcc} -std=c11 -g -O1 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
        -D$variant -DCACHE_DIVISOR=512 -I"$native" -o "$build/fuzz" "$here/fuzz.c" "$native/cache.c" \
        "$native/peek2.c" "$native/ranks.c" "$native/table.c" "$native/unigram.c" "$native/words.c" \
        "$native/merges.c" "$native/vocabulary.c" -lm
    echo "$variant: $rounds rounds from seed $seed"
    "$build/fuzz" "$rounds" "$seed"
done
