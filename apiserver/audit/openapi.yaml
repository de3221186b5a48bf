openapi: 3.0.3
info: {title: Audit, version: "1"}
paths:
  /api/v1/audits:
    post:
      operationId: beginAudit
      tags: [Audit]
      summary: Compare the records with every outside system, and remove leaks if asked
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                remove: {type: boolean, description: "For admins only, and refused while a restore is not confirmed."}
                only:
                  type: array
                  minItems: 1
                  description: The keys of the findings to remove. Without it, all leaks are.
                  items: {type: string, pattern: "^[0-9a-f]{16}$"}
      responses:
        "202": {$ref: "#/components/responses/AuditStatus"}
        default: {$ref: "#/components/responses/AuditRefused"}
  /api/v1/audits/{id}:
    get:
      operationId: getAudit
      tags: [Audit]
      summary: Show how far an audit has come, and what it has found
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {$ref: "#/components/responses/AuditStatus"}
        default: {$ref: "#/components/responses/AuditRefused"}
components:
  responses:
    AuditStatus:
      description: The audit so far.
      content: {application/json: {schema: {$ref: "#/components/schemas/Audit"}}}
    AuditRefused:
      description: The request was refused, or the store could not be reached.
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
  schemas:
    Audit:
      type: object
      additionalProperties: false
      required: [id, status, remove, created_at, status_url, workflow_url, systems, findings]
      properties:
        id: {type: string}
        status: {type: string, enum: [processing, succeeded, failed], description: "It succeeds if every system answered, whatever was found."}
        cause: {type: string}
        remove: {type: boolean}
        requested_by: {type: string}
        created_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
        status_url: {type: string}
        workflow_url: {type: string}
        systems: {type: array, items: {$ref: "#/components/schemas/AuditedSystem"}}
        findings: {type: array, items: {$ref: "#/components/schemas/AuditFinding"}}
    AuditedSystem:
      type: object
      additionalProperties: false
      required: [name, status, objects]
      properties:
        name: {type: string}
        status: {type: string, enum: [pending, checked, failed, skipped]}
        detail: {type: string}
        objects: {type: integer, description: How many of its objects this installation made or uses.}
        omitted: {type: integer, description: How many findings there are beyond the 1000 that are kept.}
    AuditFinding:
      type: object
      additionalProperties: false
      required: [key, problem, system, object]
      properties:
        key: {type: string, description: The same in every audit.}
        problem: {type: string, enum: [leaked, missing]}
        system: {type: string}
        object: {type: string}
        deployment_id: {type: string}
        detail: {type: string}
        removed: {type: boolean}
