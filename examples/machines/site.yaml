# A cloud whose machines are on this host, so it needs no account and no set-up.
clouds:
  here:
    driver: local
    templates:
      slow-at-first:
        timeout: 8s
        backoff: 1s
        env: {GREETING: hello}
        install:
          - inline: |
              if [ "$LOOPWRIGHT_ATTEMPT" = 1 ]; then
                echo "waiting for a package mirror that will never answer"
                sleep 3600
              fi
              echo "$GREETING" > greeting
        verify:
          - inline: test -s greeting
