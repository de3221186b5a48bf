# A site that runs the sample multiplexer as a local process:
#
#   go build ./cmd/loopwright
#   ./loopwright plan --config examples/vcpe/site.yaml examples/vcpe/customer.yaml
#   ./loopwright serve --config examples/vcpe/site.yaml

process:
  images:
    "loopwright.example/sample-mux:1": {command: [../../loopwright, sample-mux]}

# A local process gets any free port, so this lets blueprints call all that listens
# on 127.0.0.1, the server's own API included. A real site names its controllers.
controllers:
  - url: "http://127.0.0.1:*/"
