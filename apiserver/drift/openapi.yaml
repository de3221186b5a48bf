openapi: 3.0.3
info: {title: Drift, version: "1"}
paths:
  /api/v1/drift:
    get:
      operationId: listDrift
      tags: [Drift]
      summary: List how outside systems differ from the records of all deployments
      parameters:
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - &after {name: after, in: query, description: The next_after of the page before., schema: {type: string}}
      responses: &report
        "200":
          description: One page. The last has no next_after.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DriftReport"}
        default: {$ref: "#/components/responses/DriftRefused"}
  /api/v1/deployments/{id}/drift:
    get:
      operationId: getDeploymentDrift
      tags: [Drift]
      summary: List what the latest check of a deployment found
      parameters: &one
        - {name: id, in: path, required: true, schema: {type: string}}
        - *limit
        - *after
      responses: *report
  /api/v1/deployments/{id}/drift/check:
    post:
      operationId: checkDeploymentDrift
      tags: [Drift]
      summary: Check a deployment now, and answer when that is done
      description: It repairs nothing.
      parameters: *one
      responses: *report
components:
  responses:
    DriftRefused:
      description: >-
        The limit or after is wrong (400), or there is no such deployment (404). A check is also refused if the
        deployment is busy or not installed (409), and fails if it cannot finish in three minutes (503).
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
  schemas:
    DriftReport:
      type: object
      additionalProperties: false
      required: [drift]
      properties:
        drift: {type: array, items: {$ref: "#/components/schemas/DriftFinding"}}
        checked_at:
          type: string
          format: date-time
          description: When this check ended, or else the latest scheduled round. It is absent before the first.
        next_after: {type: string}
    DriftFinding:
      type: object
      additionalProperties: false
      required: [deployment_id, object, problem, since]
      properties:
        deployment_id: {type: string}
        node: {type: string, description: Absent for the deployment's own row in Inventory.}
        object: {type: string, example: Deployment dcae/dep-tca}
        problem:
          type: string
          enum: [missing, edited, unknown]
          description: It is unknown if the system could not be asked.
        detail: {type: string}
        since: {type: string, format: date-time, description: When a check first found this problem.}
