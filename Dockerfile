# docker build --tag loopwright --build-arg VERSION=v1.2.3 .
# docker build --tag loopwright --build-arg TAGS=noembedded .   (without the Temporal server and its Web UI)

FROM --platform=$BUILDPLATFORM golang:1.26.8-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN --mount=type=cache,target=/go/pkg/mod go mod download
COPY . .
# The embedded Temporal server does not start as a user with no name.
RUN mkdir -p /out/empty && echo 'loopwright:x:65532:65532::/var/lib/loopwright:/sbin/nologin' >/out/passwd
ARG TARGETOS TARGETARCH TAGS VERSION
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -tags "$TAGS" -o /out/loopwright \
      -ldflags "-s -w -X github.com/loopwright/loopwright/internal/version.release=$VERSION" ./cmd/loopwright

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/passwd /etc/
COPY --from=build --chown=65532:65532 /out/empty /tmp
COPY --from=build --chown=65532:65532 /out/empty /var/lib/loopwright
COPY --from=build /out/loopwright /usr/local/bin/
# This puts the default data directory at /var/lib/loopwright/data.
ENV XDG_DATA_HOME=/var/lib PATH=/usr/local/bin
USER 65532:65532
EXPOSE 8080 10000 10443
ENTRYPOINT ["loopwright"]
CMD ["--help"]
