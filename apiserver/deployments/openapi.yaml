openapi: 3.0.3
info: {title: Deployments, version: 5.1.0}
paths:
  /:
    get:
      operationId: getInfo
      tags: [Deployments]
      summary: Describe the server
      responses:
        "200": {$ref: "#/components/responses/ServerInfo"}
  /healthcheck:
    get:
      operationId: getHealth
      tags: [Deployments]
      summary: Answer once the server is ready; no other system is asked
      responses:
        "200": {$ref: "#/components/responses/ServerInfo"}
  /servicehealth:
    get:
      operationId: getServiceHealth
      tags: [Deployments]
      summary: Ask the store, Temporal, Inventory and the key-value store
      responses:
        "200": {$ref: "#/components/responses/ServiceHealth"}
        "503": {$ref: "#/components/responses/ServiceHealth"}
  /dcae-deployments:
    get:
      operationId: listDeploymentLinks
      tags: [Deployments]
      summary: List all deployments, except failed ones that left nothing
      parameters:
        - {name: serviceTypeId, in: query, schema: {type: string}}
      responses:
        "200":
          description: The whole list, by id.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [requestId, deployments]
                properties:
                  requestId: {type: string}
                  deployments:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [href]
                      properties:
                        href: {type: string, format: uri}
        "500": {$ref: "#/components/responses/DeploymentError"}
  /dcae-deployments/{deploymentId}:
    parameters:
      - $ref: "#/components/parameters/DeploymentId"
    get:
      operationId: getDeploymentState
      tags: [Deployments]
      summary: Show a deployment's state, and link to its latest install or uninstall
      responses:
        "200":
          description: The deployment.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [requestId, deploymentId, serviceTypeId, state, links]
                properties:
                  requestId: {type: string}
                  deploymentId: {type: string}
                  serviceTypeId: {type: string}
                  state: {type: string, enum: [installing, installed, undoing, failed, uninstalling]}
                  links: {$ref: "#/components/schemas/OperationLinks"}
        "404": {$ref: "#/components/responses/DeploymentError"}
        "500": {$ref: "#/components/responses/DeploymentError"}
    put:
      operationId: installDeployment
      tags: [Deployments]
      summary: Install a service type
      description: >-
        A retry with the same X-ONAP-RequestID or X-ECOMP-RequestID and the same body gets the same 202.
        400: bad id, JSON, blueprint or inputs. 404: unknown type. 409: the id or a component name is taken.
        413: the body is over 1 MiB. 422: the type is deactivated. 502 and 504: an external Inventory failed or did not answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [serviceTypeId]
              properties:
                serviceTypeId: {type: string, minLength: 1}
                inputs: {type: object, nullable: true, additionalProperties: true}
      responses:
        "202": {$ref: "#/components/responses/OperationAccepted"}
        "400": {$ref: "#/components/responses/DeploymentError"}
        "404": {$ref: "#/components/responses/DeploymentError"}
        "409": {$ref: "#/components/responses/DeploymentError"}
        "413": {$ref: "#/components/responses/DeploymentError"}
        "415": {$ref: "#/components/responses/DeploymentError"}
        "422": {$ref: "#/components/responses/DeploymentError"}
        "429": {$ref: "#/components/responses/DeploymentsOverloaded"}
        "500": {$ref: "#/components/responses/DeploymentError"}
        "502": {$ref: "#/components/responses/DeploymentError"}
        "504": {$ref: "#/components/responses/DeploymentError"}
    delete:
      operationId: uninstallDeployment
      tags: [Deployments]
      summary: Uninstall a deployment, cancelling its install if that still runs
      description: A JSON body is checked and otherwise ignored. While an uninstall runs, the reply links to that one. A provider in use is a 409 that names its consumers.
      responses:
        "202": {$ref: "#/components/responses/OperationAccepted"}
        "400": {$ref: "#/components/responses/DeploymentError"}
        "404": {$ref: "#/components/responses/DeploymentError"}
        "409": {$ref: "#/components/responses/DeploymentError"}
        "413": {$ref: "#/components/responses/DeploymentError"}
        "415": {$ref: "#/components/responses/DeploymentError"}
        "500": {$ref: "#/components/responses/DeploymentError"}
  /dcae-deployments/{deploymentId}/operation/{operationId}:
    get:
      operationId: getOperationStatus
      tags: [Deployments]
      summary: Poll an operation; answers for good, also after uninstall
      parameters:
        - $ref: "#/components/parameters/DeploymentId"
        - {name: operationId, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The operation, whether or not it failed.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [operationType, status, requestId, links]
                properties:
                  operationType: {type: string, enum: [install, uninstall, cleanup, scale-out, scale-in, retire, replace]}
                  status: {type: string, enum: [processing, succeeded, failed]}
                  error: {type: string, pattern: "^[^\\n]+$", description: The cause of a failure.}
                  progress: {type: string, description: The latest step of an operation that is processing.}
                  warnings: {type: array, items: {type: string}, description: "While it waits for a pool that has no worker, one of them says so."}
                  requestId: {type: string}
                  links: {$ref: "#/components/schemas/OperationLinks"}
        "404": {$ref: "#/components/responses/DeploymentError"}
        "500": {$ref: "#/components/responses/DeploymentError"}
components:
  parameters:
    DeploymentId:
      name: deploymentId
      in: path
      required: true
      schema: {type: string, pattern: "^[A-Za-z0-9_][A-Za-z0-9._-]{0,254}$"}
  schemas:
    OperationLinks:
      type: object
      additionalProperties: false
      required: [self, status]
      properties:
        self: {type: string, format: uri}
        status: {type: string, format: uri, pattern: "^https?://[^?]+$"}
  responses:
    OperationAccepted:
      description: The operation is on disk, and will finish or be undone.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [requestId, links]
            properties:
              requestId: {type: string}
              links: {$ref: "#/components/schemas/OperationLinks"}
              warnings: {type: array, items: {type: string}}
    DeploymentError:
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
    DeploymentsOverloaded:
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
    ServiceHealth:
      description: What each system answered.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [requestId, status, checks]
            properties:
              requestId: {type: string}
              status: {type: string, enum: [OK, NOT OK]}
              checks: {type: object, additionalProperties: {type: string}}
    ServerInfo:
      description: The build, and where the routes are.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [server, apiVersion, links, runtime, stats, soft, service_mode]
            properties:
              runtime: {type: object, additionalProperties: {type: string}}
              stats: {type: object, additionalProperties: false}
              soft: {type: object, additionalProperties: {type: string}}
              service_mode: {type: object, required: [is_active_mode_of_operation, is_pdp_api_default], additionalProperties: {type: boolean}}
              web_socket_health:
                type: object
                description: Only with the legacy policy engine.
                additionalProperties: false
                required: [web_socket_status]
                properties:
                  web_socket_status: {type: string, enum: [started, stopped]}
                  source: {type: string}
                  connected: {type: boolean}
                  since: {type: string, format: date-time}
                  problem: {type: string}
              apiVersion: {type: string}
              links: {type: object, additionalProperties: {type: string}}
              server:
                type: object
                additionalProperties: false
                required: [name, description, version, branch, commit, commit_datetime, server_instance_uuid]
                properties:
                  name: {type: string}
                  description: {type: string}
                  version: {type: string}
                  branch: {type: string}
                  commit: {type: string}
                  commit_datetime: {type: string}
                  service_name: {type: string}
                  service_version: {type: string}
                  service_instance_uuid: {type: string}
                  server_instance_uuid: {type: string, description: New at each start.}
