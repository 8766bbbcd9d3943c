#!/bin/sh
# The ten largest container logs.
du -h /var/lib/docker/containers/*/*-json.log | sort -rh | head
