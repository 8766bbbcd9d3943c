#!/bin/sh
# Dump the shop database. The final name appears only once the dump is readable.
set -eu
umask 077

dir=${1:-/var/backups/shop}
name="shop-$(date +%F-%H%M).dump"
out="$dir/$name"

pg_dump --format=custom --no-owner --file="$out.part" shop
pg_restore --list "$out.part" >/dev/null
mv "$out.part" "$out"
(cd "$dir" && sha256sum "$name" >"$name.sha256")
echo "$out"
