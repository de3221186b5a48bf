openapi: 3.0.3
info:
  title: Policy handler API
  version: 1.0.0
tags:
  - name: Policy handler
    description: Reads policies from the configured engine, with no cache.
paths:
  /policy_latest/{id}:
    get:
      tags: [Policy handler]
      operationId: policyHandlerGetLatest
      summary: Get the newest version of a policy
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The policy.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyHandlerPolicy"}
        "404":
          description: An empty object if there is no such policy; the policy itself if it has no config.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/PolicyHandlerNothing"
                  - $ref: "#/components/schemas/PolicyHandlerPolicy"
        default: {$ref: "#/components/responses/PolicyHandlerEngineFailed"}
  /policies_latest:
    post:
      tags: [Policy handler]
      operationId: policyHandlerFindLatest
      summary: Get the newest version of each policy that a filter matches
      requestBody:
        required: true
        description: At most 1 MiB.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PolicyHandlerFilter"}
      responses:
        "200":
          description: At least one policy matches.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyHandlerMatches"}
        "404":
          description: No policy matches, as is always so with the decision API.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyHandlerMatches"}
        4XX:
          description: >-
            A message, if the filter is not valid or is unique and has no single best match (400), is too large (413)
            or is not JSON (415). An empty object, if the status is the engine's.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/PolicyHandlerError"
                  - $ref: "#/components/schemas/PolicyHandlerNothing"
        default: {$ref: "#/components/responses/PolicyHandlerEngineFailed"}
components:
  responses:
    PolicyHandlerEngineFailed:
      description: >-
        503 if the engine did not answer or could not decide, 502 if what answered is not an engine, and otherwise
        the engine's own error status. The server's log has the cause.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PolicyHandlerNothing"}
  schemas:
    PolicyHandlerNothing:
      type: object
      additionalProperties: false
    PolicyHandlerError:
      type: object
      required: [status, message]
      properties:
        status: {type: integer}
        message: {type: string}
    PolicyHandlerPolicy:
      type: object
      additionalProperties: false
      required: [policy_id, policy_body]
      properties:
        policy_id: {type: string}
        policy_body:
          type: object
          description: What components see. Other members of the engine's reply pass through.
          required: [policyName, policyVersion]
          properties:
            policyName: {type: string, example: DCAE.Config_cpu.3.xml}
            policyVersion: {type: string, example: "3"}
            config:
              nullable: true
              description: Parsed JSON, or the legacy engine's text if that is not JSON.
    PolicyHandlerFilter:
      type: object
      description: Each text is a regular expression that must match a whole value, or else equal it.
      additionalProperties: false
      properties:
        policyName: {type: string, nullable: true, maxLength: 4096, description: Matches the id or the full name.}
        onapName: {type: string, nullable: true, maxLength: 4096}
        configName: {type: string, nullable: true, maxLength: 4096}
        configAttributes:
          type: object
          nullable: true
          maxProperties: 100
          additionalProperties: {type: string, nullable: true, maxLength: 4096}
        unique: {type: boolean, nullable: true, description: Keep only the best match.}
        requestID: {type: string, nullable: true, description: Only repeated in the reply.}
    PolicyHandlerMatches:
      type: object
      additionalProperties: false
      required: [policy_filter, latest_policies, errored_policies]
      properties:
        policy_filter: {$ref: "#/components/schemas/PolicyHandlerFilter"}
        latest_policies:
          type: object
          description: By policy id.
          additionalProperties: {$ref: "#/components/schemas/PolicyHandlerPolicy"}
        errored_policies: {$ref: "#/components/schemas/PolicyHandlerNothing"}
