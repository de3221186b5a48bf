#!/bin/sh
# Makes the passwords and the secret key for docker-compose.yml, and overwrites none.
# LOOPWRIGHT names a binary to hash with; without it, the image is built for that.
set -eu
case ${LOOPWRIGHT:-} in /*) ;; */*) LOOPWRIGHT=$PWD/$LOOPWRIGHT ;; esac
cd "$(dirname "$0")/../.."
secrets=deploy/compose/secrets

for file in .env $secrets/secret.key; do
  if [ -e "$file" ]; then
    echo "$file exists, and the data in the volumes may depend on it." >&2
    echo "To start anew: docker compose down --volumes; rm -r .env $secrets" >&2
    exit 1
  fi
done

random() { od -An -v -N"$1" -tx1 /dev/urandom | tr -d ' \n'; }

if [ -n "${LOOPWRIGHT:-}" ]; then
  run() { "$LOOPWRIGHT" "$@"; }
else
  docker build --tag loopwright:compose --build-arg TAGS=noembedded . >&2
  run() { docker run --rm --interactive --network none loopwright:compose "$@"; }
fi
password=$(random 16)
hash=$(printf %s "$password" | run auth hash-password)
issued=$(run auth new-token </dev/null)
token=$(echo "$issued" | sed -n 's/^token: *//p')
digest=$(echo "$issued" | sed -n 's/^sha256: *//p')

umask 077
mkdir -p $secrets
chmod 700 $secrets
echo "$password" >$secrets/admin-password
echo "$token" >$secrets/admin-token
random 32 >$secrets/secret.key
# Containers read these as users of their own. It is the key's folder that keeps this machine's users out.
chmod a+r $secrets/secret.key deploy/compose/*.*

# Without the single quotes, Compose would take the hash's $ for variables.
cat >.env <<END
POSTGRES_PASSWORD=$(random 24)
LOOPWRIGHT_DATABASE_PASSWORD=$(random 24)
TEMPORAL_DATABASE_PASSWORD=$(random 24)
LOOPWRIGHT_ADMIN_PASSWORD_HASH='$hash'
LOOPWRIGHT_ADMIN_TOKEN_SHA256=$digest
END

echo "Made .env and $secrets, which has the password and the token of admin. Back both up."
echo "Next: docker compose up --detach --wait"
