openapi: 3.0.3
info: {title: Health and metrics, version: "1"}
paths:
  /livez:
    get:
      operationId: getLiveness
      tags: [Health and metrics]
      summary: Say that the process answers, with the last known state of its dependencies
      responses:
        "200": &probe {$ref: "#/components/responses/Probe"}
  /readyz:
    get:
      operationId: getReadiness
      tags: [Health and metrics]
      summary: Say whether the process should get traffic, and name what is failing
      responses:
        "200": *probe
        "503": *probe
  /metrics:
    get:
      operationId: getMetrics
      tags: [Health and metrics]
      summary: Show metrics for Prometheus
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain: {schema: {type: string}}
components:
  responses:
    Probe:
      description: The state of each dependency. Causes are in the server's log.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [status, failing, degraded, checks]
            properties:
              status: {type: string, enum: [alive, ready, degraded, not_ready]}
              failing: {type: array, items: {type: string}, description: What readiness needs and does not have.}
              degraded: {type: array, items: {type: string}, description: What else is failing.}
              checks: {type: object, additionalProperties: {type: string, enum: [up, down, timed_out, unknown]}}
