openapi: 3.0.3
info:
  title: Loopwright config binding
  description: Serves components their configuration and policies. It has a listener of its own and asks for no credentials, unless config_binding.require_token is set.
  version: "1"
  license: {name: Apache-2.0}
paths:
  /service_component/{name}:
    get:
      operationId: getConfiguration
      summary: The configuration, with its templates resolved
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/ifNoneMatch"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/prefer"
        - $ref: "#/components/parameters/token"
      responses:
        "200":
          description: The configuration, which may be any JSON.
          headers:
            ETag: {$ref: "#/components/headers/etag"}
            X-ONAP-RequestID: {$ref: "#/components/headers/requestID"}
            X-Stale-Seconds: {$ref: "#/components/headers/stale"}
            X-Unresolved-Templates: {$ref: "#/components/headers/unresolved"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Value"}
        "304": {$ref: "#/components/responses/unmodified"}
        "400": {$ref: "#/components/responses/refused"}
        "401": {$ref: "#/components/responses/unauthorized"}
        "404": {$ref: "#/components/responses/absent"}
        "500": {$ref: "#/components/responses/failure"}
  /service_component_all/{name}:
    get:
      operationId: getEverything
      summary: The configuration, the policies and the extra keys, all from one instant
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/ifNoneMatch"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/prefer"
        - $ref: "#/components/parameters/token"
      responses:
        "200":
          description: Only the configuration has its templates resolved.
          headers:
            ETag: {$ref: "#/components/headers/etag"}
            X-ONAP-RequestID: {$ref: "#/components/headers/requestID"}
            X-Stale-Seconds: {$ref: "#/components/headers/stale"}
            X-Unresolved-Templates: {$ref: "#/components/headers/unresolved"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Everything"}
        "304": {$ref: "#/components/responses/unmodified"}
        "400": {$ref: "#/components/responses/refused"}
        "401": {$ref: "#/components/responses/unauthorized"}
        "404": {$ref: "#/components/responses/absent"}
        "500": {$ref: "#/components/responses/failure"}
  /{key}/{name}:
    get:
      operationId: getKey
      summary: One extra key, as it is stored
      parameters:
        - name: key
          in: path
          required: true
          description: What follows the colon in the key, such as dti or dmaap.
          schema: {type: string}
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/ifNoneMatch"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/prefer"
        - $ref: "#/components/parameters/token"
      responses:
        "200":
          description: The value.
          headers:
            ETag: {$ref: "#/components/headers/etag"}
            X-ONAP-RequestID: {$ref: "#/components/headers/requestID"}
            X-Stale-Seconds: {$ref: "#/components/headers/stale"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Value"}
        "304": {$ref: "#/components/responses/unmodified"}
        "400": {$ref: "#/components/responses/refused"}
        "401": {$ref: "#/components/responses/unauthorized"}
        "404": {$ref: "#/components/responses/absent"}
        "500": {$ref: "#/components/responses/failure"}
  /healthcheck:
    get:
      operationId: getHealth
      summary: Whether the key-value store can be read
      responses:
        "200":
          description: It can.
          content:
            text/html: {}
        "503":
          description: It cannot.
          content:
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}
  /openapi.json:
    get:
      operationId: getDescription
      summary: This description
      responses:
        "200":
          description: An OpenAPI 3.0 document.
          content:
            application/json:
              schema: {type: object}
components:
  parameters:
    name:
      name: name
      in: path
      required: true
      description: The service component name, which a component finds in HOSTNAME.
      schema: {type: string}
    ifNoneMatch:
      name: If-None-Match
      in: header
      description: The ETag of the reply that the client has.
      schema: {type: string}
    wait:
      name: wait
      in: query
      description: >-
        With If-None-Match, how long to hold the request until the reply differs: seconds, or a duration such as 30s.
        More than 5 minutes counts as 5 minutes.
      schema: {type: string}
    token:
      name: token
      in: query
      description: With config_binding.require_token, the component's CBS_TOKEN, unless that is sent as a Bearer token.
      schema: {type: string}
    prefer:
      name: Prefer
      in: header
      description: wait=30 means the same as the query parameter, which comes first.
      schema: {type: string}
  headers:
    etag:
      description: A hash of the body, the same on every server.
      required: true
      schema: {type: string}
    stale:
      description: Present if the store did not answer. The reply is the last known one, and this many seconds old.
      schema: {type: integer, minimum: 0}
    requestID:
      description: The request's X-ONAP-RequestID, else its X-ECOMP-RequestID, else a new UUID.
      required: true
      schema: {type: string}
    unresolved:
      description: How many templates found nothing and became {} or []. Absent if none did.
      schema: {type: integer, minimum: 1}
  responses:
    unmodified:
      description: The reply is still the one named in If-None-Match, at the end of any wait or when the server stops.
      headers:
        ETag: {$ref: "#/components/headers/etag"}
        X-Stale-Seconds: {$ref: "#/components/headers/stale"}
    refused:
      description: The wait is no duration, or the key is policies, which only /service_component_all serves.
      content:
        text/plain:
          schema: {type: string}
    unauthorized:
      description: Tokens are required, and the request does not have that of the component which now holds the name.
      content:
        text/plain:
          schema: {type: string}
    absent:
      description: An empty body if there is no such key, or a problem if a path segment holds an escaped slash.
      content:
        text/plain: {}
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    failure:
      description: The store cannot be read and no earlier reply is known, or a key that the reply needs does not hold JSON.
      content:
        text/plain:
          schema: {type: string}
  schemas:
    Value:
      description: Any JSON.
      nullable: true
    Everything:
      type: object
      required: [config]
      properties:
        config: {$ref: "#/components/schemas/Value"}
        policies:
          description: Absent if the component has no policy keys.
          type: object
          required: [event, items]
          additionalProperties: false
          properties:
            event:
              description: When and why the policies last changed.
              type: object
              properties:
                action: {type: string, example: gathered}
                timestamp: {type: string, format: date-time}
                update_id: {type: string}
                policies_count: {type: integer}
            items:
              description: Policy bodies, in the order of their keys.
              type: array
              items: {$ref: "#/components/schemas/Value"}
      additionalProperties: {$ref: "#/components/schemas/Value"}
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
