# The test fills in the program and the hashes.
drift: {interval: 0s}
process:
  images:
    "loopwright.example/sample-tca:1": {command: ["$program", sample-tca]}
    "loopwright.example/sample-mux:1": {command: ["$program", sample-mux]}
controllers:
  - url: "http://127.0.0.1:*/"
clouds:
  # Each first attempt at a machine fails.
  here:
    driver: local
    templates:
      small:
        backoff: 1s
        install: [{inline: 'test "$LOOPWRIGHT_ATTEMPT" != 1 || { echo "the package mirror does not answer"; exit 1; }'}]
  # No worker serves its pools.
  west: {driver: local, own_pools: true, templates: {small: {}}}
auth:
  users: {noc: {password_hash: "$password", role: operator}}
  tokens:
    viewer: {sha256: "$viewer", role: viewer}
    operator: {sha256: "$operator", role: operator}
    admin: {sha256: "$admin", role: admin}
