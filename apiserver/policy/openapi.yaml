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
    get:
      tags: [Policy handler]
      operationId: policyHandlerDryRun
      summary: Show what a catch-up would find, and change nothing
      responses:
        "200":
          description: The engine's answers, and how they differ from what components hold.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [latest_policies, errored_policies, policy_update]
                properties:
                  latest_policies: {type: object, additionalProperties: {$ref: "#/components/schemas/PolicyHandlerPolicy"}}
                  errored_policies: {type: object, additionalProperties: {$ref: "#/components/schemas/PolicyHandlerPolicy"}}
                  policy_update: {$ref: "#/components/schemas/PolicyHandlerUpdate"}
        "404":
          description: No component follows anything.
          content:
            application/json:
              schema: {type: object, additionalProperties: false, required: [warning], properties: {warning: {type: string}}}
        default:
          description: The engine failed, with a status as for the other routes, or the database did.
          content:
            application/json:
              schema:
                oneOf:
                  - {type: object, additionalProperties: false, required: [error], properties: {error: {type: string}}}
                  - $ref: "#/components/schemas/PolicyHandlerError"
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
  /catch_up:
    description: Every method does the same.
    post:
      operationId: policyHandlerCatchUp
      tags: [Policy handler]
      summary: Check every policy, filter and component again
      responses: &CatchUp
        "200": {$ref: "#/components/responses/PolicyHandlerRequested"}
        "403": {$ref: "#/components/responses/PolicyHandlerRefusal"}
        "500": {$ref: "#/components/responses/PolicyHandlerRefusal"}
    get: {responses: *CatchUp}
    put: {responses: *CatchUp}
    patch: {responses: *CatchUp}
    delete: {responses: *CatchUp}
    head: {responses: *CatchUp}
    options: {responses: *CatchUp}
  /reconfigure:
    description: Every method does the same.
    post:
      operationId: policyHandlerReconfigure
      tags: [Policy handler]
      summary: Run a catch-up; no settings are read again
      responses: &Reconfigure
        "200": {$ref: "#/components/responses/PolicyHandlerRequested"}
        "403": {$ref: "#/components/responses/PolicyHandlerRefusal"}
        "500": {$ref: "#/components/responses/PolicyHandlerRefusal"}
    get: {responses: *Reconfigure}
    put: {responses: *Reconfigure}
    patch: {responses: *Reconfigure}
    delete: {responses: *Reconfigure}
    head: {responses: *Reconfigure}
    options: {responses: *Reconfigure}
  /policy/components:
    get:
      operationId: listComponentPolicies
      tags: [Deployments]
      summary: List what each component follows
      parameters: [{$ref: "#/components/parameters/PolicyHandlerTenant"}]
      responses:
        "200":
          description: The whole list.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/DeployedPolicies"
                  - required: [node_instance_ids, component_policies, component_policy_filters, node_instances]
        "500": {$ref: "#/components/responses/PolicyHandlerRefusal"}
  /policy:
    get:
      operationId: listDeployedPolicies
      tags: [Deployments]
      summary: List the policies and filters that components follow
      parameters: [{$ref: "#/components/parameters/PolicyHandlerTenant"}]
      responses:
        "200":
          description: The whole list.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DeployedPolicies"}
        "500": {$ref: "#/components/responses/PolicyHandlerRefusal"}
    put:
      operationId: putPolicyUpdate
      tags: [Deployments]
      summary: Take a policy handler's message
      parameters: [{$ref: "#/components/parameters/PolicyHandlerTenant"}]
      requestBody: {$ref: "#/components/requestBodies/PolicyHandlerUpdate"}
      responses:
        "200": {$ref: "#/components/responses/PolicyHandlerReceipt"}
        "400": {$ref: "#/components/responses/PolicyHandlerRefusal"}
        "413": {$ref: "#/components/responses/PolicyHandlerRefusal"}
        "415": {$ref: "#/components/responses/PolicyHandlerRefusal"}
        "500": {$ref: "#/components/responses/PolicyHandlerRefusal"}
    post:
      operationId: postPolicyUpdate
      tags: [Deployments]
      summary: Take the message of Beijing's policy handler
      parameters: [{$ref: "#/components/parameters/PolicyHandlerTenant"}]
      requestBody: {$ref: "#/components/requestBodies/PolicyHandlerUpdate"}
      responses:
        "200": {$ref: "#/components/responses/PolicyHandlerReceipt"}
        "400": {$ref: "#/components/responses/PolicyHandlerRefusal"}
        "413": {$ref: "#/components/responses/PolicyHandlerRefusal"}
        "415": {$ref: "#/components/responses/PolicyHandlerRefusal"}
        "500": {$ref: "#/components/responses/PolicyHandlerRefusal"}
components:
  parameters:
    PolicyHandlerTenant: {name: cfy_tenant_name, in: query, description: Ignored., schema: {type: string}}
  requestBodies:
    PolicyHandlerUpdate:
      required: true
      description: "At most 150 MiB, 100 levels and 100,000 policies."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PolicyHandlerUpdate"}
  responses:
    PolicyHandlerRefusal:
      description: What went wrong.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PolicyHandlerError"}
    PolicyHandlerRequested:
      description: The catch-up is queued, and survives a crash.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [request_id]
            minProperties: 2
            properties:
              catch-up requested: {type: string, example: "2021-01-02 03:04:05.678901"}
              reconfigure requested: {type: string}
              request_id: {type: string}
    PolicyHandlerReceipt:
      description: The message is stored, and will be acted on whatever crashes.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [requestID, started, server_instance_uuid]
            properties:
              requestID: {type: string}
              started: {type: string, format: date-time}
              server_instance_uuid: {type: string}
    PolicyHandlerEngineFailed:
      description: >-
        503 if the engine did not answer or could not decide, 502 if what answered is not an engine, and otherwise
        the engine's own error status. The server's log has the cause.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PolicyHandlerNothing"}
  schemas:
    DeployedPolicies:
      type: object
      additionalProperties: false
      required: [requestID, started, ended, server_instance_uuid, status, message, policies, policy_filters]
      properties:
        requestID: {type: string}
        started: {type: string, format: date-time}
        ended: {type: string, format: date-time}
        server_instance_uuid: {type: string}
        status: {type: integer}
        message: {type: string}
        policies: {type: object, additionalProperties: {$ref: "#/components/schemas/DeployedPolicy"}}
        policy_filters: {type: object, additionalProperties: {$ref: "#/components/schemas/DeployedPolicyFilter"}}
        component_policies: {type: array, items: {$ref: "#/components/schemas/DeployedPolicy"}}
        component_policy_filters: {type: array, items: {$ref: "#/components/schemas/DeployedPolicyFilter"}}
        node_instance_ids:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [node_instance_id, deployment_id, policies_count, policy_filters_count]
            properties:
              node_instance_id: {type: string, description: The component's name.}
              deployment_id: {type: string}
              policies_count: {type: integer}
              policy_filters_count: {type: integer}
        node_instances:
          type: array
          items: {type: object, required: [id, deployment_id, node_id], additionalProperties: {type: string}}
    DeployedPolicy:
      type: object
      additionalProperties: false
      required: [policy_id, policy_versions, pending_update]
      properties:
        policy_id: {type: string}
        policy_versions: {type: object, additionalProperties: {type: boolean}}
        pending_update: {type: boolean}
        component_id: {type: string}
        deployment_id: {type: string}
    DeployedPolicyFilter:
      type: object
      additionalProperties: false
      required: [policy_filter_id, policy_filter, pending_update]
      properties:
        policy_filter_id: {type: string}
        policy_filter: {$ref: "#/components/schemas/PolicyHandlerFilter"}
        pending_update: {type: boolean}
        component_id: {type: string}
        deployment_id: {type: string}
    PolicyHandlerUpdate:
      type: object
      anyOf: [{required: [latest_policies]}, {required: [removed_policies]}]
      properties:
        catch_up: {type: boolean, nullable: true, description: "If true, removals count as unannounced."}
        latest_policies:
          type: object
          nullable: true
          additionalProperties:
            type: object
            required: [policy_body]
            properties:
              policy_id: {type: string}
              policy_body: {type: object}
        removed_policies: {type: object, nullable: true, description: Any value but false and null marks a removal.}
        policy_filter_matches: {type: object, nullable: true, description: Ignored on the way in.}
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
