openapi: 3.0.3
info:
  title: Loopwright
  version: "1"
  description: >-
    The main listener: the deployment handler's, Inventory's and the policy handler's routes, and Loopwright's own.
    Every route takes a request id in X-ONAP-RequestID or X-ECOMP-RequestID, and returns it in both.
    An operation's x-role is the least role that may call it when auth is configured: none, viewer, operator or admin.
    Config binding describes itself at /openapi.json on its own listener.
  license: {name: Apache-2.0}
paths:
  /openapi.json:
    get:
      operationId: getDescription
      tags: [Description]
      summary: This description
      responses:
        "200": {$ref: "#/components/responses/Description"}
  /swagger.json:
    get:
      operationId: getDescriptionAsSwaggerJSON
      tags: [Description]
      summary: This description, where Inventory's clients look for it
      responses:
        "200": {$ref: "#/components/responses/Description"}
  /swagger.yaml:
    get:
      operationId: getDescriptionAsSwaggerYAML
      tags: [Description]
      summary: This description as YAML
      responses:
        "200":
          description: An OpenAPI 3 document.
          content:
            application/yaml: {}
  /swagger-ui:
    get:
      operationId: getRouteList
      tags: [Description]
      summary: A page that lists the routes
      responses:
        "200":
          description: The page.
          content:
            text/html: {}
components:
  securitySchemes:
    basic: {type: http, scheme: basic, description: A user under auth.users.}
    bearer: {type: http, scheme: bearer, description: "A token under auth.tokens, or a JWT of the provider under auth.oidc."}
  responses:
    NotAdmitted:
      description: >-
        The credentials are missing or wrong (401, or 403 on the legacy routes), their role is too low (403),
        or they cannot be checked now (429, 503).
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
    Description:
      description: An OpenAPI 3 document.
      content:
        application/json:
          schema: {type: object}
