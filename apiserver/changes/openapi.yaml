openapi: 3.0.3
info: {title: Changes, version: "1"}
paths:
  /api/v1/deployments:
    post:
      operationId: beginInstall
      tags: [Changes]
      summary: Install a service type
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [id, service_type_id]
              properties:
                id: {type: string}
                service_type_id: {type: string}
                inputs: {type: object, additionalProperties: true}
      responses: &begun
        "202": {$ref: "#/components/responses/Begun"}
        default: &refused {$ref: "#/components/responses/ChangeRefused"}
  /api/v1/deployments/{id}:
    delete:
      operationId: beginUninstall
      tags: [Changes]
      summary: Uninstall a deployment, whatever is running on it
      parameters: &id [{name: id, in: path, required: true, schema: {type: string}}]
      responses: *begun
  /api/v1/deployments/{id}/update:
    post:
      operationId: updateDeployment
      tags: [Changes]
      summary: Update in place to other inputs, another service type, other images or other numbers of replicas
      parameters: *id
      requestBody: &update {content: {application/json: {schema: {$ref: "#/components/schemas/Update"}}}}
      responses: &changed
        "202": {$ref: "#/components/responses/Begun"}
        "204": {description: "The deployment is so already. No revision is made."}
        default: *refused
  /api/v1/deployments/{id}/update/preview:
    post:
      operationId: previewUpdate
      tags: [Changes]
      summary: Show what an update would do to each node
      parameters: *id
      requestBody: *update
      responses: &previewed
        "200": {description: Nothing was changed., content: {application/json: {schema: {$ref: "#/components/schemas/Difference"}}}}
        default: *refused
  /api/v1/deployments/{id}/rollback:
    post:
      operationId: rollBackDeployment
      tags: [Changes]
      summary: Make a new revision that repeats an earlier one
      parameters: *id
      requestBody: &rollback
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                revision: {type: integer, description: "By default, the last that was in place before the current one."}
                from_revision: &from {type: integer, description: Refuses the change if the deployment is no longer at this revision.}
                allow_destroy: &destroy {type: boolean, description: "Allows removing or replacing what holds data, such as a database or a machine."}
      responses: *changed
  /api/v1/deployments/{id}/rollback/preview:
    post:
      operationId: previewRollback
      tags: [Changes]
      summary: Show what a rollback would do to each node
      parameters: *id
      requestBody: *rollback
      responses: *previewed
  /api/v1/deployments/{id}/heal:
    post:
      operationId: healDeployment
      tags: [Changes]
      summary: Make the outside systems what the current revision says
      parameters: *id
      requestBody: &consent
        description: Only a degraded deployment can need these.
        content:
          application/json:
            schema: {type: object, additionalProperties: false, properties: {from_revision: *from, allow_destroy: *destroy}}
      responses: *begun
  /api/v1/deployments/{id}/revisions:
    get:
      operationId: listRevisions
      tags: [Changes]
      summary: List a deployment's revisions, newest first
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: after, in: query, description: The next_after of the page before., schema: {type: string}}
      responses:
        "200":
          description: One page. The last has no next_after.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [revisions]
                properties:
                  revisions: {type: array, items: {$ref: "#/components/schemas/Revision"}}
                  next_after: {type: string}
        default: *refused
  /api/v1/operations/{id}/cancel:
    post:
      operationId: cancelOperation
      tags: [Changes]
      summary: Have a running operation turn back and undo what it did
      parameters: *id
      responses: *begun
  /api/v1/operations/{id}/retry:
    post:
      operationId: retryOperation
      tags: [Changes]
      summary: Start an operation's stuck cleanup afresh, or heal the deployment that it left degraded
      parameters: *id
      requestBody: *consent
      responses: *begun
  /api/v1/operations/{id}/abandon:
    post:
      operationId: abandonOperation
      tags: [Changes]
      summary: Give up an operation's stuck cleanup, and list what stays behind
      parameters: *id
      responses: *begun
components:
  schemas:
    Update:
      type: object
      additionalProperties: false
      description: What it leaves out stays as it is.
      properties:
        service_type_id: {type: string}
        inputs: {type: object, additionalProperties: true, description: Laid over the present inputs. A null takes one back to its default.}
        reset: {type: boolean, description: Forgets the present inputs and overrides first.}
        nodes: {$ref: "#/components/schemas/Overrides"}
        from_revision: *from
        allow_destroy: *destroy
    Overrides:
      type: object
      description: By node name. One ends when the blueprint or its inputs change the same setting.
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          replicas: {type: integer}
          image: {type: string}
    Difference:
      type: object
      additionalProperties: false
      required: [from_revision, service_type_id, changed, destroys, inputs, nodes]
      properties:
        from_revision: {type: integer}
        service_type_id: {type: string}
        changed: {type: boolean}
        destroys: {type: boolean, description: The change needs allow_destroy.}
        inputs: {$ref: "#/components/schemas/Edits"}
        warnings: {type: array, items: {type: string}}
        nodes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [node, action, from_instances, to_instances, restarts, destroys]
            properties:
              node: {type: string}
              action: {type: string, enum: [keep, add, remove, modify, replace]}
              reason: {type: string}
              from_instances: {type: integer}
              to_instances: {type: integer}
              restarts: {type: boolean}
              destroys: {type: boolean}
              edits: {$ref: "#/components/schemas/Edits"}
    Edits:
      type: array
      description: Secrets are masked. Of one node, up to 200 are listed.
      items:
        type: object
        additionalProperties: false
        required: [path]
        properties:
          path: {type: string}
          from: {description: Absent if the value is new.}
          to: {description: Absent if the value goes.}
    Revision:
      type: object
      additionalProperties: false
      required: [number, status, service_type_id, summary, operation_id, created_at, inputs]
      properties:
        number: {type: integer}
        status: {type: string, enum: [pending, current, superseded, failed]}
        service_type_id: {type: string}
        summary: {type: string}
        operation_id: {type: string}
        requested_by: {type: string}
        created_at: {type: string, format: date-time}
        inputs: {type: object, additionalProperties: true, description: "Those that were given, with secrets masked."}
        nodes: {$ref: "#/components/schemas/Overrides"}
  responses:
    Begun:
      description: The operation is recorded, and will finish or be undone.
      headers:
        Location: {description: The same as links.status., schema: {type: string}}
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [operation, links]
            properties:
              operation: {$ref: "#/components/schemas/Operation"}
              links:
                type: object
                additionalProperties: false
                required: [status, events]
                properties:
                  status: {type: string}
                  events: {type: string}
    ChangeRefused:
      description: >-
        Nothing was stored. 400 for a bad request or plan, 404 for an unknown id or revision, 409 if the deployment is busy or
        consent is missing, 422 for a deactivated service type, 429 under overload, and 502 or 504 if Inventory failed.
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
