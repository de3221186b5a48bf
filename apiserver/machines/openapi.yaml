openapi: 3.0.3
info: {title: Machines, version: "1"}
paths:
  /api/v1/clouds:
    get:
      operationId: listClouds
      tags: [Machines]
      summary: Show each cloud with its last sweep and, for byon, its hosts
      responses:
        "200":
          description: The clouds, by name.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [clouds]
                properties:
                  clouds: {type: array, items: {$ref: "#/components/schemas/Cloud"}}
        "500": {$ref: "#/components/responses/MachineError"}
  /api/v1/machines:
    get:
      operationId: listMachines
      tags: [Machines]
      summary: List machines, oldest first, a page at a time
      parameters:
        - {name: deployment, in: query, schema: {type: string}}
        - {name: cloud, in: query, schema: {type: string}}
        - {name: state, in: query, description: "One state, or all. By default, all but released.", schema: {type: string}}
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
                required: [machines]
                properties:
                  machines: {type: array, items: {$ref: "#/components/schemas/Machine"}}
                  next_after: {type: string}
        "400": {$ref: "#/components/responses/MachineError"}
        "500": {$ref: "#/components/responses/MachineError"}
  /api/v1/machines/{id}:
    get:
      operationId: getMachine
      tags: [Machines]
      summary: Show one machine
      parameters: [&id {name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {$ref: "#/components/responses/Machine"}
        "404": {$ref: "#/components/responses/MachineError"}
        "500": {$ref: "#/components/responses/MachineError"}
  /api/v1/machines/{id}/replace:
    post:
      operationId: replaceMachine
      tags: [Machines]
      summary: Declare a ready machine dead, so that the next watch replaces it
      parameters: [*id]
      responses:
        "202": {$ref: "#/components/responses/Machine"}
        "404": {$ref: "#/components/responses/MachineError"}
        "409": {$ref: "#/components/responses/MachineError"}
        "500": {$ref: "#/components/responses/MachineError"}
  /api/v1/deployments/{id}/nodes/{node}/scale:
    post:
      operationId: scaleNode
      tags: [Machines]
      summary: Give a Compute node a number of machines, each with all that the node contains
      parameters: [*id, &node {name: node, in: path, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [instances]
              properties:
                instances: {type: integer, minimum: 0}
      responses:
        "200": {$ref: "#/components/responses/Scaled"}
        "202": {$ref: "#/components/responses/Scaled"}
        "400": {$ref: "#/components/responses/MachineError"}
        "404": {$ref: "#/components/responses/MachineError"}
        "409": {$ref: "#/components/responses/MachineError"}
        "413": {$ref: "#/components/responses/MachineError"}
        "415": {$ref: "#/components/responses/MachineError"}
        "429": {$ref: "#/components/responses/ScalingOverloaded"}
        "500": {$ref: "#/components/responses/MachineError"}
  /api/v1/deployments/{id}/nodes/{node}/metrics:
    post:
      operationId: addSamples
      tags: [Machines]
      summary: Give readings, as of now, to a Compute node's scaling rules
      parameters: [*id, *node]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [samples]
              properties:
                samples:
                  type: array
                  minItems: 1
                  maxItems: 10000
                  items:
                    type: object
                    additionalProperties: false
                    required: [metric, value]
                    properties:
                      metric: {type: string}
                      instance: {type: integer, minimum: 0, default: 0}
                      value: {type: number}
      responses:
        "204": {description: They are recorded.}
        "400": {$ref: "#/components/responses/MachineError"}
        "404": {$ref: "#/components/responses/MachineError"}
        "413": {$ref: "#/components/responses/MachineError"}
        "415": {$ref: "#/components/responses/MachineError"}
        "500": {$ref: "#/components/responses/MachineError"}
components:
  schemas:
    Machine:
      type: object
      description: One attempt to get a machine for an instance of a Compute node.
      additionalProperties: false
      required: [id, deployment_id, node, instance, attempt, cloud, template, state, created_at, operation_id, workflow_url]
      properties:
        id: {type: string, description: The label that all of its parts carry in the cloud.}
        deployment_id: {type: string}
        node: {type: string}
        instance: {type: integer}
        attempt: {type: integer}
        cloud: {type: string}
        template: {type: string}
        state: {type: string, enum: [starting, installing, ready, dead, releasing, released]}
        cloud_id: {type: string}
        private_address: {type: string}
        public_address: {type: string}
        cause: {type: string, description: Why it is dead or was released.}
        problem: {type: string, description: "What is wrong with it now, or why its release is pending."}
        created_at: {type: string, format: date-time}
        answered_at: {type: string, format: date-time, description: When it last answered over SSH.}
        missing_since: {type: string, format: date-time, description: Since when the cloud has not listed it.}
        released_at: {type: string, format: date-time}
        operation_id: {type: string}
        workflow_url: {type: string, description: Its provisioning in Temporal's Web UI.}
    Cloud:
      type: object
      additionalProperties: false
      required: [name, driver, templates, sweep]
      properties:
        name: {type: string}
        driver: {type: string}
        templates: {type: array, items: {type: string}}
        problem: {type: string, description: Why its settings cannot be used.}
        sweep:
          type: object
          additionalProperties: false
          required: [strays]
          properties:
            succeeded_at: {type: string, format: date-time}
            problem: {type: string}
            strays:
              type: array
              description: What carries this installation's label and is held by no record.
              items:
                type: object
                additionalProperties: false
                required: [id, first_seen]
                properties:
                  id: {type: string}
                  first_seen: {type: string, format: date-time}
                  problem: {type: string}
        hosts:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [address, state]
            properties:
              address: {type: string}
              templates: {type: array, nullable: true, items: {type: string}}
              state: {type: string, enum: [free, in_use, set_aside, dirty]}
              holder: {type: string}
              problem: {type: string}
              retry_at: {type: string, format: date-time}
  responses:
    Machine:
      description: The machine.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Machine"}
    Scaled:
      description: 202 with the operation that scales the node, or 200 if it has that many machines already.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [instances]
            properties:
              instances: {type: integer}
              operation_id: {type: string}
              status_url: {type: string}
    ScalingOverloaded:
      description: workers.max_pending_operations are unfinished. Nothing was stored, and the request may be sent again.
      headers:
        Retry-After: {required: true, description: Seconds to wait., schema: {type: integer, minimum: 1}}
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
    MachineError:
      description: What is wrong.
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
