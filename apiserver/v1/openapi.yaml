openapi: 3.0.3
info: {title: Loopwright API, version: "1"}
paths:
  /api/v1/whoami:
    get:
      operationId: whoAmI
      tags: [Loopwright]
      summary: Show who the server takes the caller to be
      responses:
        "200":
          description: The caller. Without auth, that is anonymous, an admin.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, role]
                properties:
                  name: {type: string}
                  role: {type: string, enum: [viewer, operator, admin]}
  /api/v1/deployments:
    get:
      operationId: listDeployments
      tags: [Loopwright]
      summary: List deployments by id, a page at a time
      parameters:
        - {name: search, in: query, description: "Part of the id, in any case.", schema: {type: string, maxLength: 255}}
        - {name: state, in: query, schema: {$ref: "#/components/schemas/DeploymentState"}}
        - {name: health, in: query, schema: {$ref: "#/components/schemas/DeploymentHealth"}}
        - {name: service_type_id, in: query, schema: {type: string}}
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
                required: [deployments]
                properties:
                  deployments: {type: array, items: {$ref: "#/components/schemas/Deployment"}}
                  next_after: {type: string}
        "400": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /api/v1/deployments/{id}:
    get:
      operationId: getDeployment
      tags: [Loopwright]
      summary: Show a deployment with its graph, its components, all that it owns, and its 20 latest operations
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The deployment.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Deployment"
                  - required: [nodes, components, resources, outputs, operations]
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /api/v1/deployments/{id}/outputs:
    get:
      operationId: getDeploymentOutputs
      tags: [Loopwright]
      summary: Evaluate a deployment's outputs
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The outputs as they stand now, with secrets masked.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [outputs]
                properties:
                  outputs: {type: object, additionalProperties: true}
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /api/v1/deployments/{id}/configuration:
    get:
      operationId: getDeploymentConfiguration
      tags: [Loopwright]
      summary: Show the inputs and the components of a deployment's current revision
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: Secrets are masked, and other run-time values have placeholders.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DeploymentConfiguration"}
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /api/v1/operations:
    get:
      operationId: listOperations
      tags: [Loopwright]
      summary: List operations, newest first, also those of deployments that are gone
      description: Those past `operations.retention` have no events or warnings, and are listed only with `deployment`.
      parameters:
        - {name: deployment, in: query, schema: {type: string}}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/OperationKind"}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/OperationStatus"}}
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
                required: [operations]
                properties:
                  operations: {type: array, items: {$ref: "#/components/schemas/Operation"}}
                  next_after: {type: string}
        "400": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /api/v1/operations/{id}:
    get:
      operationId: getOperation
      tags: [Loopwright]
      summary: Show an operation, its nodes and its steps so far
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The operation, with its events oldest first.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [operation, events, nodes]
                properties:
                  operation: {$ref: "#/components/schemas/Operation"}
                  homing: {$ref: "#/components/schemas/Homing"}
                  events: {type: array, items: {$ref: "#/components/schemas/OperationEvent"}}
                  nodes: {type: array, items: {$ref: "#/components/schemas/NodeProgress"}}
                  abandoned: {type: array, items: {$ref: "#/components/schemas/OwnedResource"}, description: What an abandon left in outside systems.}
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /api/v1/operations/{id}/events:
    get:
      operationId: listOperationEvents
      tags: [Loopwright]
      summary: List an operation's events, oldest first, or follow them as a stream
      parameters:
        - $ref: "#/components/parameters/Id"
        - {name: node, in: query, description: Only the events of this node., schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: after, in: query, description: The position of the last event that the caller has., schema: {type: integer, minimum: 0}}
        - {name: Last-Event-ID, in: header, description: "For a stream, it goes before after.", schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: One page or, if Accept asks for it, a stream.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [events]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/OperationEvent"}}
                  next_after: {type: string}
            text/event-stream:
              schema:
                type: string
                description: >-
                  Server-sent events. An "event" has an OperationEvent as its data, and the position as its id.
                  "progress" comes at first and on each change, and "end" once the operation is over.
                  The data of both has the operation and its nodes. A stream that stops before "end" can be resumed.
        "400": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /api/v1/policies:
    get:
      operationId: listPolicies
      tags: [Loopwright]
      summary: List the policies that components use or the built-in store serves, a page at a time
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: after, in: query, description: The next of the page before., schema: {type: string}}
      responses:
        "200":
          description: One page, by id. The last has no next.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyPage"}
        "400": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
  /api/v1/policies/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getPolicy
      tags: [Loopwright]
      summary: Show which components hold which revision of a policy, and which are behind and why
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: after, in: query, description: The next of the page before., schema: {type: string}}
        - {name: behind, in: query, description: List only the components that are behind., schema: {type: boolean}}
      responses:
        "200":
          description: The policy with one page of its components, by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyDetail"}
        "400": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
    put:
      operationId: putPolicy
      tags: [Loopwright]
      summary: Create or replace a policy in the built-in store
      description: The body may have up to 8 MiB. With an external engine configured, the answer is 409.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [config]
              properties:
                config: {type: object, minProperties: 1, additionalProperties: true}
      responses:
        "200":
          description: The policy as components will get it.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [policy_id, policy_body]
                properties:
                  policy_id: {type: string}
                  policy_body: {type: object, additionalProperties: true}
        "400": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "415": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
    delete:
      operationId: deletePolicy
      tags: [Loopwright]
      summary: Delete a policy from the built-in store
      responses:
        "204": {description: The policy is deleted.}
        "404": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
  /api/v1/policies/{id}/revisions:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: listPolicyRevisions
      tags: [Loopwright]
      summary: List the last 100 revisions of a policy in the built-in store
      responses:
        "200":
          description: The revisions, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyRevisions"}
        "404": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
  /api/v1/policies/{id}/confirm-removal:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: confirmPolicyRemoval
      tags: [Loopwright]
      summary: Have a policy that is missing from the engine taken from its components
      responses:
        "202":
          description: It goes at the next look that still does not find it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ConfirmedRemovals"}
        "409": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
  /api/v1/policy-delivery:
    get:
      operationId: getPolicyDelivery
      tags: [Loopwright]
      summary: Show the state of policy delivery as a whole
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PolicyDelivery"}
        "500": {$ref: "#/components/responses/Error"}
  /api/v1/policy-delivery/catch-up:
    post:
      operationId: catchUpPolicies
      tags: [Loopwright]
      summary: Check every policy, filter and component again
      responses:
        "202":
          description: The work is queued, and survives a crash.
          content:
            application/json:
              schema: {type: object, additionalProperties: false}
        "500": {$ref: "#/components/responses/Error"}
  /api/v1/policy-delivery/confirm-removals:
    post:
      operationId: confirmPolicyRemovals
      tags: [Loopwright]
      summary: Confirm the removal of every policy that is missing
      responses:
        "202":
          description: Each goes at the next look that still does not find it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ConfirmedRemovals"}
        "500": {$ref: "#/components/responses/Error"}
  /api/v1/validate:
    post:
      operationId: validateBlueprint
      tags: [Loopwright]
      summary: List all that this site would hold against a blueprint
      description: Without inputs, none is required and the defaults apply. Nothing is stored.
      requestBody:
        required: true
        description: JSON, or the CSAR or YAML itself, with no inputs.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BlueprintRequest"}
          application/zip: {}
          application/yaml: {}
          application/x-yaml: {}
          text/yaml: {}
          application/octet-stream: {}
      responses:
        "200": {$ref: "#/components/responses/Verdict"}
        "400": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "415": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "502": {$ref: "#/components/responses/Error"}
        "504": {$ref: "#/components/responses/Error"}
  /api/v1/plan:
    post:
      operationId: planBlueprint
      tags: [Loopwright]
      summary: Show what installing a blueprint here would do
      description: Nothing is stored or created, and no secret's value is read.
      requestBody:
        required: true
        description: JSON, or the CSAR or YAML itself, with no inputs.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BlueprintRequest"}
          application/zip: {}
          application/yaml: {}
          application/x-yaml: {}
          text/yaml: {}
          application/octet-stream: {}
      responses:
        "200":
          description: The plan.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Plan"}
        "400": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "415": {$ref: "#/components/responses/Error"}
        "422": {$ref: "#/components/responses/Verdict"}
        "500": {$ref: "#/components/responses/Error"}
        "502": {$ref: "#/components/responses/Error"}
        "504": {$ref: "#/components/responses/Error"}
  /api/v1/service-types/{id}:
    get:
      operationId: getServiceType
      tags: [Loopwright]
      summary: Show a service type with the inputs that its blueprint asks for
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The service type. One that does not compile gives 422.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ServiceType"}
        "404": {$ref: "#/components/responses/Error"}
        "422": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "502": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
        "504": {$ref: "#/components/responses/Error"}
  /api/v1/service-types:
    get:
      operationId: listServiceTypes
      tags: [Loopwright]
      summary: List the active service types, newest first
      parameters:
        - {name: name, in: query, description: Only the versions of exactly this name., schema: {type: string}}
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
                required: [service_types]
                properties:
                  service_types: {type: array, items: {$ref: "#/components/schemas/ServiceType"}}
                  next_after: {type: string}
        "400": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "502": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
        "504": {$ref: "#/components/responses/Error"}
    post:
      operationId: addServiceType
      tags: [Loopwright]
      summary: Compile a CSAR or a YAML file, and add it to the catalogue
      description: It replaces the type of the same name and version, unless services of that type run.
      parameters:
        - {name: name, in: query, required: true, schema: {type: string, minLength: 1, maxLength: 512}}
        - {name: version, in: query, schema: {type: integer, minimum: 1, maximum: 2147483647, default: 1}}
      requestBody:
        required: true
        description: A CSAR of up to 16 MiB, or YAML of up to 2 MiB.
        content:
          application/zip: {}
          application/yaml: {}
          application/x-yaml: {}
          text/yaml: {}
          application/octet-stream: {}
      responses:
        "200":
          description: The service type is registered. What would stop an install here and now is among the warnings.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [id, name, version, warnings]
                properties:
                  id: {type: string, description: The serviceTypeId to install it by.}
                  name: {type: string}
                  version: {type: integer}
                  warnings: {$ref: "#/components/schemas/Findings"}
                  allotted_resources: {$ref: "#/components/schemas/AllottedResources"}
        "400": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "415": {$ref: "#/components/responses/Error"}
        "422": {$ref: "#/components/responses/Verdict"}
        "500": {$ref: "#/components/responses/Error"}
        "502": {$ref: "#/components/responses/Error"}
        "504": {$ref: "#/components/responses/Error"}
  /api/v1/service-types/{id}/problems:
    get:
      operationId: listServiceTypeProblems
      tags: [Loopwright]
      summary: Validate a registered service type, without inputs
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200": {$ref: "#/components/responses/Verdict"}
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
        "502": {$ref: "#/components/responses/Error"}
        "504": {$ref: "#/components/responses/Error"}
  /api/v1/secrets:
    get:
      operationId: listSecrets
      tags: [Loopwright]
      summary: List the secrets by name, without their values
      responses:
        "200":
          description: Every secret.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [secrets]
                properties:
                  secrets: {type: array, items: {$ref: "#/components/schemas/Secret"}}
        "500": {$ref: "#/components/responses/Error"}
  /api/v1/secrets/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, pattern: "^[A-Za-z0-9._-]{1,255}$"}}
    get:
      operationId: getSecret
      tags: [Loopwright]
      summary: Show when a secret was last set, without its value
      responses:
        "200": {$ref: "#/components/responses/Secret"}
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
    put:
      operationId: putSecret
      tags: [Loopwright]
      summary: Create or replace a secret for get_secret
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [value]
              properties:
                value: {type: string, description: Up to 1 MiB of text. No route returns it.}
      responses:
        "200": {$ref: "#/components/responses/Secret"}
        "400": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "415": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteSecret
      tags: [Loopwright]
      summary: Delete a secret; components keep what they were given
      responses:
        "204": {description: The secret is deleted.}
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Error"}
components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
  schemas:
    Deployment:
      type: object
      additionalProperties: false
      required: [id, service_type_id, state, revision, created_at]
      properties:
        id: {type: string}
        service_type_id: {type: string}
        state: {$ref: "#/components/schemas/DeploymentState"}
        health: {$ref: "#/components/schemas/DeploymentHealth"}
        revision: {type: integer}
        busy: {$ref: "#/components/schemas/OperationKind"}
        created_at: {type: string, format: date-time}
        nodes:
          type: array
          description: Each comes after all that it depends on.
          items:
            type: object
            additionalProperties: false
            required: [name, type, instances, depends_on, state]
            properties:
              name: {type: string}
              type: {type: string}
              instances: {type: integer}
              depends_on: {type: array, items: {type: string}}
              state: {type: string, enum: [ready, drifted, degraded, absent, waiting, running, retrying, done, failed, undoing, undone]}
              message: {type: string}
        components:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [node, name]
            properties:
              node: {type: string}
              name: {type: string, description: The name under which config binding serves it.}
              addresses: {type: array, items: {type: string}, description: Where its first port was when it became ready.}
        resources: {type: array, items: {$ref: "#/components/schemas/OwnedResource"}, description: "What an uninstall would remove, newest first."}
        outputs: {type: object, additionalProperties: true, description: "The blueprint's outputs as they stand now, with secrets masked."}
        operations: {type: array, items: {$ref: "#/components/schemas/Operation"}}
    Operation:
      type: object
      additionalProperties: false
      required: [id, deployment_id, kind, status, request_id, created_at, workflow_url]
      properties:
        id: {type: string}
        deployment_id: {type: string}
        kind: {$ref: "#/components/schemas/OperationKind"}
        status: {$ref: "#/components/schemas/OperationStatus"}
        revision: {type: integer, description: The one that it sets out to put in place.}
        cause: {type: string, description: "Why it failed, or is being undone."}
        warnings: {type: array, items: {type: string}}
        waiting_for_pools: {type: array, items: {type: string}, description: Those without a worker. Only the operation's own routes have it.}
        request_id: {type: string}
        requested_by: {type: string, description: "The user or token that asked, or system."}
        created_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time}
        workflow_url: {type: string, description: Its page in Temporal's Web UI.}
    OperationKind: {type: string, enum: [install, uninstall, cleanup, scale-out, scale-in, retire, replace, update, rollback, heal, adopt, disown, abandon]}
    OperationStatus: {type: string, enum: [processing, succeeded, failed]}
    OperationEvent:
      type: object
      additionalProperties: false
      required: [position, time, level, type, message]
      properties:
        position: {type: integer, minimum: 1}
        time: {type: string, format: date-time}
        level: {type: string, enum: [info, warning]}
        type: {type: string, enum: [started, retrying, failed, done, note]}
        undo: {type: boolean, description: Set on what removes something or takes it back.}
        node: {type: string}
        message: {type: string}
    NodeProgress:
      type: object
      additionalProperties: false
      required: [node, state]
      properties:
        node: {type: string}
        state: {type: string, enum: [waiting, running, retrying, done, failed, undoing, undone]}
        message: {type: string, description: "Why it failed, or else its last event."}
    DeploymentState: {type: string, enum: [installing, installed, undoing, failed, uninstalling]}
    DeploymentHealth: {type: string, enum: [ok, drifted, degraded], description: Only an installed deployment has one.}
    OwnedResource:
      type: object
      additionalProperties: false
      required: [kind, name, target]
      properties:
        node: {type: string}
        kind: {type: string}
        name: {type: string}
        target: {type: string, description: "The cluster, host or server that it is in."}
    DeploymentConfiguration:
      type: object
      additionalProperties: false
      required: [inputs, components]
      properties:
        inputs: {type: object, additionalProperties: true, description: "Those that were given, without defaults."}
        components:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [node, name, image, replicas, policies]
            properties:
              node: {type: string}
              name: {type: string}
              image: {type: string}
              replicas: {type: integer}
              configuration: {nullable: true}
              policies:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [id, current]
                  properties:
                    id: {type: string}
                    version: {type: string, description: The one that was delivered.}
                    current: {type: boolean}
    ServiceType:
      type: object
      additionalProperties: false
      required: [id, name, version]
      properties:
        id: {type: string}
        name: {type: string}
        version: {type: integer}
        deactivated: {type: boolean}
        description: {type: string}
        inputs:
          type: array
          description: Lists leave them out.
          items:
            type: object
            additionalProperties: false
            required: [name, required]
            properties:
              name: {type: string}
              type: {type: string}
              description: {type: string}
              required: {type: boolean}
              secret: {type: boolean, description: Its default and its choices are then left out.}
              default: {}
              choices: {type: array, items: {nullable: true}}
    PolicyPage:
      type: object
      additionalProperties: false
      required: [policies]
      properties:
        policies: {type: array, items: {$ref: "#/components/schemas/PolicyStatus"}}
        next_after: {type: string}
    PolicyDetail:
      allOf:
        - $ref: "#/components/schemas/PolicyStatus"
        - required: [components]
    PolicyStatus:
      type: object
      additionalProperties: false
      required: [id, state, component_count, behind_count]
      properties:
        id: {type: string}
        state: {type: string, enum: [current, absent, removing, missing, regressed, unusable, unchecked]}
        version: {type: string, description: The policyVersion that components should hold.}
        revision: {$ref: "#/components/schemas/PolicyRevisionName"}
        problem: {type: string, description: Why the engine did not answer the last time that it was asked.}
        checked_at: {type: string, format: date-time, description: When it last answered.}
        awaited_version: {type: string, description: "Announced, but not served yet."}
        applies_at: {type: string, format: date-time, description: When a removal or a step back takes effect.}
        component_count: {type: integer}
        behind_count: {type: integer}
        last_catch_up: {type: string, format: date-time, description: When a catch-up last succeeded.}
        components: {type: array, items: {$ref: "#/components/schemas/PolicyHolder"}}
        next_after: {type: string}
    PolicyRevisionName: {type: string, pattern: "^[0-9a-f]{12}$", description: The start of the digest of a policy's content.}
    PolicyHolder:
      type: object
      additionalProperties: false
      required: [name, deployment, node, behind, replicas]
      properties:
        name: {type: string}
        deployment: {type: string}
        node: {type: string}
        version: {type: string}
        revision: {$ref: "#/components/schemas/PolicyRevisionName"}
        behind: {type: boolean}
        reason: {type: string, description: Why it is behind.}
        replicas:
          type: array
          description: Those that were running when its script last ran.
          items:
            type: object
            additionalProperties: false
            required: [name, behind, attempts]
            properties:
              name: {type: string}
              behind: {type: boolean}
              attempts: {type: integer}
              problem: {type: string}
              ran_at: {type: string, format: date-time}
    PolicyRevisions:
      type: object
      additionalProperties: false
      required: [revisions]
      properties:
        revisions:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [number, time, origin, removed]
            properties:
              number: {type: integer}
              time: {type: string, format: date-time}
              origin: {type: string, enum: [api, clamp, policy handler]}
              removed: {type: boolean}
              version: {type: string}
              revision: {$ref: "#/components/schemas/PolicyRevisionName"}
              digest: {type: string}
              body: {type: object, additionalProperties: true}
    ConfirmedRemovals:
      type: object
      additionalProperties: false
      required: [confirmed]
      properties:
        confirmed: {type: array, items: {type: string}}
    PolicyDelivery:
      type: object
      additionalProperties: false
      required: [engine, catch_up, pending, unconfirmed_removals, problems, workflow_url]
      properties:
        engine: {type: string, enum: [builtin, legacy, decision]}
        notifications:
          type: object
          description: "This server's link to the engine's notifications, if it has one."
          additionalProperties: false
          required: [source, connected, since]
          properties:
            source: {type: string}
            connected: {type: boolean}
            since: {type: string, format: date-time}
            problem: {type: string}
        catch_up:
          type: object
          additionalProperties: false
          required: [running]
          properties:
            began_at: {type: string, format: date-time}
            succeeded_at: {type: string, format: date-time}
            running: {type: boolean}
        pending:
          type: object
          additionalProperties: false
          required: [looks, searches, writes, scripts]
          properties:
            looks: {type: integer}
            searches: {type: integer}
            writes: {type: integer}
            scripts: {type: integer}
        unconfirmed_removals: {type: array, items: {type: string}}
        problems:
          type: array
          maxItems: 100
          items:
            type: object
            additionalProperties: false
            required: [kind, subject, problem]
            properties:
              kind: {type: string, enum: [policy, filter, component]}
              subject: {type: string, description: "A policy's id, a filter's JSON or a component's name."}
              problem: {type: string}
        workflow_url: {type: string}
    BlueprintRequest:
      type: object
      description: Up to 32 MiB.
      additionalProperties: false
      oneOf: [{required: [blueprint]}, {required: [service_type_id]}]
      properties:
        blueprint: {type: string, description: "The blueprint's text, up to 2 MiB, or the base64 of a CSAR of up to 16 MiB."}
        file: {type: string, default: blueprint, description: What findings call that blueprint.}
        service_type_id: {type: string}
        inputs: {type: object, nullable: true, additionalProperties: true}
    Findings:
      type: array
      description: In the order of their positions.
      items:
        type: object
        additionalProperties: false
        required: [line, column, message]
        properties:
          file: {type: string, description: "The name of the blueprint or service type, or of a file that it holds or imports."}
          line: {type: integer, minimum: 1}
          column: {type: integer, minimum: 1}
          message: {type: string}
    AllottedResources:
      type: array
      description: One entry for each need. It is absent unless the blueprint is TOSCA, and compiles.
      items:
        type: object
        additionalProperties: false
        required: [node, need, wanted, providing_types]
        properties:
          node: {type: string}
          need: {type: string}
          wanted: {type: string, description: "The kind of provider, or the words: no provider is named."}
          providing_types:
            type: array
            items:
              type: object
              additionalProperties: false
              required: [type, found_in]
              properties:
                type: {type: string}
                found_in: {type: string, enum: [blueprint, catalogue, providers]}
                names: {type: array, maxItems: 10, items: {type: string}, description: The service types or providers that have it.}
    Homing:
      type: array
      description: The choice of a provider for each need.
      items:
        type: object
        additionalProperties: false
        required: [node, need, wanted, amount, by, candidates]
        properties:
          node: {type: string}
          need: {type: string}
          wanted: {type: string}
          amount: {type: integer}
          by: {type: string, description: The homing service.}
          provider: {type: string, description: Absent if none fits.}
          offer: {type: string}
          omitted: {type: integer, description: How many candidates there are past the first 200.}
          candidates:
            type: array
            description: The best first.
            items:
              type: object
              additionalProperties: false
              required: [provider, offer, outcome, reason]
              properties:
                provider: {type: string}
                offer: {type: string}
                outcome: {type: string, enum: [taken, passed_over, rejected]}
                reason: {type: string}
    Plan:
      type: object
      additionalProperties: false
      required: [nodes, note, valid, problems, warnings]
      properties:
        description: {type: string}
        nodes: {type: array, description: In the order of installation., items: {$ref: "#/components/schemas/PlannedNode"}}
        outputs: {type: object, additionalProperties: true}
        secrets: {type: array, items: {type: string}, description: The names that get_secret reads.}
        allotted_resources: {$ref: "#/components/schemas/AllottedResources"}
        homing: {$ref: "#/components/schemas/Homing"}
        note: {type: string, description: What will differ in a real install.}
        valid: {type: boolean, enum: [true]}
        problems: {$ref: "#/components/schemas/Findings"}
        warnings: {$ref: "#/components/schemas/Findings"}
    PlannedNode:
      type: object
      description: In properties and operation inputs, get_attribute and get_secret stand as written.
      additionalProperties: false
      required: [name, type, instances, depends_on, properties, operation_inputs, steps]
      properties:
        name: {type: string}
        type: {type: string}
        ancestors: {type: array, items: {type: string}}
        instances: {type: integer}
        depends_on: {type: array, items: {type: string}}
        relationships: {type: array, items: {type: object, required: [type, target], additionalProperties: true}}
        properties: {type: object, additionalProperties: true}
        operation_inputs: {type: object, additionalProperties: true}
        machine: {type: string, description: "The Compute node that it is, or is contained in."}
        per_machine: {type: integer}
        implementations: {type: object, additionalProperties: {type: string}}
        attributes: {type: object, additionalProperties: true}
        calls: {type: array, items: {type: object, required: [operation], additionalProperties: true}, description: Its requests to a controller.}
        needs: {type: array, items: {type: object, required: [name], additionalProperties: true}, description: What makes it an allotted resource.}
        provides: {type: object, required: [offers], additionalProperties: true, description: What it offers to others.}
        uncreatable: {type: string, description: Why there is no way to create it.}
        steps: {type: array, items: {type: string}}
        components:
          type: array
          description: One for each instance, with secrets masked and placeholders for other run-time values.
          items:
            type: object
            additionalProperties: false
            required: [name]
            properties:
              name: {type: string}
              runs_on: {type: string}
              configuration: {nullable: true}
              objects: {type: array, items: {type: object, additionalProperties: true}}
    Secret:
      type: object
      additionalProperties: false
      required: [name, updated_at]
      properties:
        name: {type: string}
        updated_at: {type: string, format: date-time}
  responses:
    Verdict:
      description: What was found. Problems stop an install; warnings do not.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [valid, problems, warnings]
            properties:
              valid: {type: boolean}
              allotted_resources: {$ref: "#/components/schemas/AllottedResources"}
              problems: {$ref: "#/components/schemas/Findings"}
              warnings: {$ref: "#/components/schemas/Findings"}
    Secret:
      description: All that is ever shown of a secret.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Secret"}
    Error:
      description: The request changed nothing.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
