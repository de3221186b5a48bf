openapi: 3.0.3
info: {title: Restore, version: "1"}
paths:
  /api/v1/restore:
    get:
      operationId: getRestore
      tags: [Restore]
      summary: Show whether sweeps are on hold after a restore, and what they would release
      responses:
        "200": {$ref: "#/components/responses/RestoreStatus"}
        "500": {$ref: "#/components/responses/RestoreError"}
  /api/v1/restore/confirm:
    post:
      operationId: confirmRestore
      tags: [Restore]
      summary: Let sweeps release the machines that the restored record does not hold
      responses:
        "200": {$ref: "#/components/responses/RestoreStatus"}
        "500": {$ref: "#/components/responses/RestoreError"}
components:
  responses:
    RestoreStatus:
      description: The hold, and each cloud's last sweep.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [held, sweeps]
            properties:
              held: {type: boolean}
              since: {type: string, format: date-time}
              reason: {type: string}
              sweeps:
                type: object
                description: By the cloud's name.
                additionalProperties:
                  type: object
                  additionalProperties: false
                  required: [strays]
                  properties:
                    succeeded_at: {type: string, format: date-time}
                    problem: {type: string}
                    strays:
                      type: array
                      maxItems: 1000
                      items:
                        type: object
                        additionalProperties: false
                        required: [id, first_seen]
                        properties:
                          id: {type: string}
                          first_seen: {type: string, format: date-time}
                          problem: {type: string}
    RestoreError:
      description: The store could not be reached.
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
