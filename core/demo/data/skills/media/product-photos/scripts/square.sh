#!/bin/sh
# Pad photos to a white 1600 px square and save them as WebP without metadata.
set -eu

out=${1:?usage: square.sh OUT_DIR PHOTO...}
shift
mkdir -p "$out"
for photo in "$@"; do
    name=$(basename "$photo")
    magick "$photo" -auto-orient -strip -resize 1600x1600 -background white \
        -gravity center -extent 1600x1600 -quality 82 "$out/${name%.*}.webp"
done
