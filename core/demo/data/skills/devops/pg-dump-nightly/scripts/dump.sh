#!/bin/sh
# Nightly dump, safe to call from cron. A second run exits at once.
set -eu

exec 9>/var/backups/shop/.lock
flock -n 9 || { echo "a dump is already running" >&2; exit 1; }

nice /usr/lib/postgresql/16/bin/pg_dump -Fc --lock-wait-timeout=60s \
    -f "/var/backups/shop/nightly-$(date +%F).dump" shop
