openapi: 3.0.3
info: {title: Worker pools on machines, version: "1"}
paths:
  /api/v1/worker-pools:
    get:
      operationId: listGrownPools
      tags: [Machines]
      summary: List the pools of workers that run on cloud machines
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
                  pools: {type: array, items: {$ref: "#/components/schemas/GrownPool"}}
        "500": &error {$ref: "#/components/responses/GrownPoolError"}
  /api/v1/worker-pools/{name}:
    put:
      operationId: scaleGrownPool
      tags: [Machines]
      summary: Start a pool of workers, resize it, or with a count of 0 remove it
      description: Only an admin may, since each machine is given the secret key.
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [count]
              properties:
                count: {type: integer, minimum: 0, maximum: 100}
                cloud: {type: string, description: "Like template and pools, it is needed for a new pool and cannot change."}
                template: {type: string}
                pools: {type: array, nullable: true, items: {type: string}}
      responses:
        "200": &scaled {$ref: "#/components/responses/GrownPoolScaled"}
        "202": *scaled
        "400": *error
        "404": *error
        "409": *error
        "413": *error
        "415": *error
        "429": *error
        "500": *error
components:
  schemas:
    GrownPool:
      type: object
      additionalProperties: false
      required: [name, cloud, template, count, pools, deployment_id, state, workers]
      properties:
        name: {type: string}
        cloud: {type: string}
        template: {type: string}
        count: {type: integer}
        pools: {type: array, items: {type: string}}
        deployment_id: {type: string}
        state: {type: string, enum: [installing, installed, uninstalling, undoing]}
        operation_id: {type: string, description: The change that is under way.}
        workers: {type: array, items: {type: string}, description: The names that Temporal knows them by.}
  responses:
    GrownPoolScaled:
      description: 202 has an operation to follow. With 200 the pool is already as asked.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [count]
            properties:
              count: {type: integer}
              operation_id: {type: string}
    GrownPoolError:
      description: What is wrong.
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
