openapi: 3.0.3
info: {title: Providers, version: "1"}
paths:
  /api/v1/providers:
    get:
      operationId: listProviders
      tags: [Providers]
      summary: List the providers of allotted resources, by id, a page at a time
      parameters:
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - &after {name: after, in: query, description: The next_after of the page before., schema: {type: string}}
      responses:
        "200":
          description: One page, with the first ten consuming deployments of each provider. The last has no next_after.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [providers]
                properties:
                  providers: {type: array, items: {$ref: "#/components/schemas/Provider"}}
                  next_after: {type: string}
        "400": &error {$ref: "#/components/responses/ProviderError"}
        "500": *error
  /api/v1/providers/{id}:
    get:
      operationId: getProvider
      tags: [Providers]
      summary: Show one provider, with the shares of a page of deployments
      parameters: [&id {name: id, in: path, required: true, schema: {type: string}}, *limit, *after]
      responses:
        "200": &provider {$ref: "#/components/responses/Provider"}
        "400": *error
        "404": *error
        "500": *error
    put:
      operationId: registerProvider
      tags: [Providers]
      summary: Register or replace a provider that something else runs
      parameters: [*id]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ProviderRegistration"}
      responses:
        "200": *provider
        "201": *provider
        "400": *error
        "404": *error
        "409": *error
        "413": *error
        "415": *error
        "500": *error
    delete:
      operationId: deregisterProvider
      tags: [Providers]
      summary: Remove a registered provider that has no consumers
      parameters: [*id]
      responses:
        "204": {description: It is removed.}
        "404": *error
        "409": *error
        "500": *error
components:
  schemas:
    ProviderRegistration:
      type: object
      description: It needs a type or a model, and takes either capacity or offers. All of it is stored and shown in clear.
      additionalProperties: false
      properties:
        type: {type: string, description: Its node type.}
        ancestors: &ancestors {type: array, items: {type: string}, description: "The types that its type derives from, nearest first."}
        model: {$ref: "#/components/schemas/ProviderModel"}
        location: {$ref: "#/components/schemas/ProviderLocation"}
        controller: {type: string, description: A URL that the site allows under controllers.}
        attributes: {type: object, description: For filters and the consumers' operations to read.}
        capacity: &capacity {type: integer, format: int64, minimum: 0, maximum: 1000000000000, description: Absent if there is no limit.}
        offers:
          type: array
          minItems: 1
          maxItems: 100
          items:
            type: object
            additionalProperties: false
            properties:
              name: {type: string, maxLength: 255, description: "By default, shares."}
              type: {type: string, description: "onap.capabilities.AllottedResourceProvider, the default, or a type that is taken to derive from it."}
              ancestors: *ancestors
              valid_source_types: &sources {type: array, items: {type: string}, description: The node types that may take a share. None means any.}
              capacity: *capacity
              properties: {type: object}
    Provider:
      type: object
      additionalProperties: false
      required: [id, state, offers, consumers]
      properties:
        id: {type: string, description: "A deployment's id, deployment:node, or the id that it was registered under."}
        deployment: {type: string, description: Absent for a registered provider.}
        node: {type: string}
        state: {type: string, description: "running, which alone takes new consumers, or else the state of its deployment."}
        type: {type: string}
        ancestors: *ancestors
        model: {$ref: "#/components/schemas/ProviderModel"}
        location: {$ref: "#/components/schemas/ProviderLocation"}
        attributes: {type: object, description: "Its properties and attributes, with secrets masked."}
        offers:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, type, used, consumers]
            properties:
              name: {type: string}
              type: {type: string}
              ancestors: *ancestors
              valid_source_types: *sources
              properties: {type: object}
              capacity: *capacity
              used: {type: integer, format: int64}
              free: *capacity
              consumers: {type: integer, description: How many shares are held.}
              max_consumers: {type: integer, description: The upper bound of the capability's occurrences.}
        consumers:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [deployment, node, need, offer, amount, since]
            properties:
              deployment: {type: string}
              node: {type: string}
              need: {type: string}
              offer: {type: string}
              amount: {type: integer, format: int64}
              since: {type: string, format: date-time}
        next_after: {type: string, description: "Set if there are more consumers, which GET /api/v1/providers/{id} lists after it."}
    ProviderModel:
      type: object
      description: How SDC identifies a service.
      additionalProperties: false
      properties:
        uuid: {type: string}
        invariant_uuid: {type: string}
        name: {type: string}
    ProviderLocation:
      type: object
      description: It has both coordinates, or neither.
      additionalProperties: false
      properties:
        name: {type: string}
        latitude: {type: number, minimum: -90, maximum: 90}
        longitude: {type: number, minimum: -180, maximum: 180}
  responses:
    Provider:
      description: The provider.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Provider"}
    ProviderError:
      description: What is wrong.
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
