# A site with no outside systems, which runs the sample TCA as a local process:
#
#   go build -o examples/bin/ ./cmd/sample-tca
#   go run ./cmd/loopwright serve --config examples/loopwright.yaml
#
# docs/configuration.md describes every key.

process:
  images:
    "loopwright.example/sample-tca:*": {command: [bin/sample-tca]}
    # A release that does not start, for the tutorial.
    "loopwright.example/sample-tca:broken": {command: [/bin/sh, -c, exit 1]}

# policy:
#   engine: {api: legacy, url: "http://127.0.0.1:8081/pdp/api"}
# consul: {address: "127.0.0.1:8500"}
# kubernetes: {kubeconfig: kubeconfig, namespace: dcae}
