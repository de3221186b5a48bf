openapi: 3.0.3
info: {title: Pools, version: "1"}
paths:
  /api/v1/pools:
    get:
      operationId: listPools
      tags: [Pools]
      summary: Show each pool's workers, backlog and limits
      responses:
        "200":
          description: The pools, by name.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [pools]
                properties:
                  pools: {type: array, items: {$ref: "#/components/schemas/WorkerPool"}}
        "500": {$ref: "#/components/responses/PoolError"}
        "503": {$ref: "#/components/responses/PoolError"}
components:
  schemas:
    WorkerPool:
      type: object
      additionalProperties: false
      required: [name, workers, pollers, backlog, backlog_age_seconds, concurrency]
      properties:
        name: {type: string}
        workers: {type: array, items: {type: string}, description: The identities of those that are at work now.}
        pollers:
          type: array
          description: Those that asked Temporal for work in the last few minutes, alive or not.
          items:
            type: object
            additionalProperties: false
            required: [identity, last_seen]
            properties:
              identity: {type: string}
              last_seen: {type: string, format: date-time}
        backlog: {type: integer, description: About how many tasks wait for a worker.}
        backlog_age_seconds: {type: number, description: About how long the oldest has waited.}
        concurrency: {type: integer, description: "Steps at once in each worker, by this server's configuration."}
        rate: {type: number, description: "Steps a second in the whole pool, if that is limited."}
  responses:
    PoolError:
      description: The store failed, or with 503, Temporal did not answer.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
