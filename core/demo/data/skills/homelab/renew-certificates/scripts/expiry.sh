#!/bin/sh
# Print the expiry date of the certificate that a host is serving.
set -eu

host=${1:?usage: expiry.sh HOST}
openssl s_client -connect "$host:443" -servername "$host" </dev/null 2>/dev/null |
    openssl x509 -noout -subject -enddate
