openapi: 3.0.3
info:
  title: DCAE Inventory API
  version: 1.0.0
tags:
  - name: Inventory
    description: Service types and running services. Times in bodies are milliseconds since the epoch.
paths:
  /dcae-service-types:
    get:
      tags: [Inventory]
      operationId: inventoryListTypes
      summary: List service types, newest first
      parameters:
        - {name: typeName, in: query, schema: {type: string}, description: "Case-sensitive; * stands for any run of characters."}
        - name: onlyLatest
          in: query
          schema: {type: string, default: "true"}
          description: >-
            "true", in any case, keeps the highest version of each name among the types with the ASDC ids asked for.
        - {name: onlyActive, in: query, schema: {type: string, default: "true"}, description: '"true", in any case, hides deactivated types.'}
        - {name: vnfType, in: query, schema: {type: string}, description: "A member of vnfTypes, ignoring case."}
        - {name: serviceId, in: query, schema: {type: string}, description: A member of serviceIds; a type with none also matches.}
        - {name: serviceLocation, in: query, schema: {type: string}, description: A member of serviceLocations; a type with none also matches.}
        - {name: asdcServiceId, in: query, schema: {type: string}, description: NONE selects types without one.}
        - {name: asdcResourceId, in: query, schema: {type: string}, description: NONE selects types without one.}
        - {name: owner, in: query, schema: {type: string}}
        - {name: application, in: query, schema: {type: string}}
        - {name: component, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/InventoryOffset"
      responses:
        "200":
          description: A page of up to 25 types.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InventoryTypePage"}
            application/vnd.dcae.inventory.v1+json:
              schema: {$ref: "#/components/schemas/InventoryTypePage"}
        "400": {$ref: "#/components/responses/InventoryUnreadable"}
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
    post:
      tags: [Inventory]
      operationId: inventoryPostType
      summary: Add a service type, or replace the one with the same name, version and ASDC ids
      requestBody:
        required: true
        description: At most 24 MiB. The blueprintTemplate is YAML, or a CSAR in base64.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InventoryTypeRequest"}
      responses:
        "200": {$ref: "#/components/responses/InventoryTypeReply"}
        "400": {$ref: "#/components/responses/InventoryUnreadable"}
        "409":
          description: Running services use the type that would be replaced.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InventoryMessage"}
        "413": {$ref: "#/components/responses/InventoryUnreadable"}
        "415": {$ref: "#/components/responses/InventoryUnreadable"}
        "422":
          description: Fields break the rules.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InventoryViolations"}
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
  /dcae-service-types/{typeId}:
    parameters:
      - {name: typeId, in: path, required: true, schema: {type: string}}
    get:
      tags: [Inventory]
      operationId: inventoryGetType
      summary: Get a service type, even a deactivated one
      responses:
        "200": {$ref: "#/components/responses/InventoryTypeReply"}
        "404": {description: No such type. There is no body.}
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
    delete:
      tags: [Inventory]
      operationId: inventoryDeactivateType
      summary: Deactivate a service type, leaving its running services alone
      responses:
        "200": {description: Deactivated.}
        "404": {$ref: "#/components/responses/InventoryNotFound"}
        "410": {description: It was deactivated before.}
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
  /dcae-services:
    get:
      tags: [Inventory]
      operationId: inventoryListServices
      summary: List running services, newest first
      parameters:
        - {name: typeId, in: query, schema: {type: string}}
        - {name: vnfId, in: query, schema: {type: string}}
        - {name: vnfType, in: query, schema: {type: string}, description: Ignoring case.}
        - {name: vnfLocation, in: query, schema: {type: string}}
        - {name: componentType, in: query, schema: {type: string}, description: Some component has this type.}
        - name: shareable
          in: query
          schema: {type: string}
          description: Some component, of componentType if that is given, has 1 (for "true", in any case) or 0.
        - {name: created, in: query, schema: {type: string}, description: Created strictly before this ISO 8601 time.}
        - $ref: "#/components/parameters/InventoryOffset"
      responses:
        "200":
          description: A page of up to 25 services.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InventoryServicePage"}
            application/vnd.dcae.inventory.v1+json:
              schema: {$ref: "#/components/schemas/InventoryServicePage"}
        "400": {$ref: "#/components/responses/InventoryUnreadable"}
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
  /dcae-services/{serviceId}:
    parameters:
      - {name: serviceId, in: path, required: true, schema: {type: string}}
    get:
      tags: [Inventory]
      operationId: inventoryGetService
      summary: Get a running service
      responses:
        "200": {$ref: "#/components/responses/InventoryServiceReply"}
        "404": {$ref: "#/components/responses/InventoryNotFound"}
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
    put:
      tags: [Inventory]
      operationId: inventoryPutService
      summary: Record a running service, or replace its record
      requestBody:
        required: true
        description: At most 1 MiB.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InventoryServiceRequest"}
          application/vnd.dcae.inventory.v1+json:
            schema: {$ref: "#/components/schemas/InventoryServiceRequest"}
      responses:
        "200": {$ref: "#/components/responses/InventoryServiceReply"}
        "400": {$ref: "#/components/responses/InventoryUnreadable"}
        "413": {$ref: "#/components/responses/InventoryUnreadable"}
        "415": {$ref: "#/components/responses/InventoryUnreadable"}
        "422":
          description: Fields break the rules, or the type is unknown or deactivated.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/InventoryViolations"
                  - $ref: "#/components/schemas/InventoryMessage"
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
    delete:
      tags: [Inventory]
      operationId: inventoryDeleteService
      summary: Remove the record of a service; nothing is uninstalled
      responses:
        "200": {description: Removed.}
        "404": {$ref: "#/components/responses/InventoryNotFound"}
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
  /dcae-services-groupby/{propertyName}:
    get:
      tags: [Inventory]
      operationId: inventoryGroupServices
      summary: Count running services by a property, largest group first
      parameters:
        - {name: propertyName, in: path, required: true, schema: {type: string, enum: [type, vnfType, vnfLocation]}}
      responses:
        "200":
          description: All groups.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InventoryGroups"}
            application/vnd.dcae.inventory.v1+json:
              schema: {$ref: "#/components/schemas/InventoryGroups"}
        "400": {$ref: "#/components/responses/InventoryUnreadable"}
        "502": {$ref: "#/components/responses/InventoryDatabaseFailed"}
components:
  parameters:
    InventoryOffset:
      name: offset
      in: query
      description: How many rows to skip.
      schema: {type: integer, minimum: 0, default: 0}
  responses:
    InventoryTypeReply:
      description: The type.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/InventoryType"}
    InventoryServiceReply:
      description: The service.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/InventoryService"}
        application/vnd.dcae.inventory.v1+json:
          schema: {$ref: "#/components/schemas/InventoryService"}
    InventoryNotFound:
      description: No such record.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/InventoryMessage"}
    InventoryDatabaseFailed:
      description: The database failed. The server's log has the cause.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/InventoryMessage"}
    InventoryUnreadable:
      description: The request cannot be read (400), is too large (413) or is not JSON (415).
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [code, message]
            properties:
              code: {type: integer, description: The HTTP status.}
              message: {type: string}
  schemas:
    InventoryMessage:
      type: object
      additionalProperties: false
      required: [code, type, message]
      properties:
        code: {type: integer, enum: [1]}
        type: {type: string, enum: [error]}
        message: {type: string}
    InventoryViolations:
      type: object
      additionalProperties: false
      required: [errors]
      properties:
        errors: {type: array, minItems: 1, items: {type: string}}
    InventoryText: {type: string, minLength: 1, maxLength: 512}
    InventoryOptionalText: {type: string, nullable: true, maxLength: 512}
    InventoryTexts: {type: array, nullable: true, maxItems: 1000, items: {type: string, maxLength: 512}}
    InventoryTime: {type: integer, format: int64, description: Milliseconds since the epoch.}
    InventoryNull: {type: string, nullable: true, maxLength: 0, description: Always null.}
    InventoryLink:
      type: object
      nullable: true
      additionalProperties: false
      required: [rel, href]
      properties:
        rel: {type: string}
        href: {type: string}
    InventoryPageLinks:
      type: object
      additionalProperties: false
      required: [previousLink, nextLink]
      properties:
        previousLink: {$ref: "#/components/schemas/InventoryLink"}
        nextLink: {$ref: "#/components/schemas/InventoryLink"}
    InventoryTypeRequest:
      type: object
      additionalProperties: false
      required: [owner, typeName, blueprintTemplate]
      properties:
        owner: {$ref: "#/components/schemas/InventoryText"}
        typeName: {$ref: "#/components/schemas/InventoryText"}
        typeVersion: {type: integer, format: int64, default: 1}
        blueprintTemplate: {type: string, minLength: 1, description: "Stored as it is, and first read at install."}
        application: {$ref: "#/components/schemas/InventoryOptionalText"}
        component: {$ref: "#/components/schemas/InventoryOptionalText"}
        vnfTypes: {$ref: "#/components/schemas/InventoryTexts"}
        serviceIds: {$ref: "#/components/schemas/InventoryTexts"}
        serviceLocations: {$ref: "#/components/schemas/InventoryTexts"}
        asdcServiceId: {$ref: "#/components/schemas/InventoryOptionalText"}
        asdcResourceId: {$ref: "#/components/schemas/InventoryOptionalText"}
        asdcServiceURL: {type: string, nullable: true, description: Accepted and not kept.}
    InventoryType:
      type: object
      additionalProperties: false
      required: [typeId, owner, typeName, typeVersion, blueprintTemplate, application, component, vnfTypes, serviceIds,
        serviceLocations, asdcServiceId, asdcResourceId, asdcServiceURL, selfLink, created, deactivated]
      properties:
        typeId: {type: string}
        owner: {type: string}
        typeName: {type: string}
        typeVersion: {type: integer, format: int64}
        blueprintTemplate: {type: string}
        application: {type: string, nullable: true}
        component: {type: string, nullable: true}
        vnfTypes: {type: array, items: {type: string}}
        serviceIds: {$ref: "#/components/schemas/InventoryTexts"}
        serviceLocations: {$ref: "#/components/schemas/InventoryTexts"}
        asdcServiceId: {type: string, nullable: true}
        asdcResourceId: {type: string, nullable: true}
        asdcServiceURL: {$ref: "#/components/schemas/InventoryNull"}
        selfLink: {$ref: "#/components/schemas/InventoryLink"}
        created: {$ref: "#/components/schemas/InventoryTime"}
        deactivated: {type: integer, format: int64, nullable: true, description: Milliseconds since the epoch; null while active.}
    InventoryTypePage:
      type: object
      additionalProperties: false
      required: [links, totalCount, items]
      properties:
        links: {$ref: "#/components/schemas/InventoryPageLinks"}
        totalCount: {type: integer}
        items: {type: array, maxItems: 25, items: {$ref: "#/components/schemas/InventoryType"}}
    InventoryServiceRequest:
      type: object
      additionalProperties: false
      required: [typeId, vnfId, vnfType, vnfLocation, components]
      properties:
        typeId: {$ref: "#/components/schemas/InventoryText"}
        vnfId: {$ref: "#/components/schemas/InventoryText"}
        vnfType: {$ref: "#/components/schemas/InventoryText"}
        vnfLocation: {$ref: "#/components/schemas/InventoryText"}
        deploymentRef: {$ref: "#/components/schemas/InventoryOptionalText"}
        components:
          type: array
          minItems: 1
          maxItems: 1000
          description: All services that list a componentId share that component, and the last PUT sets its fields.
          items:
            type: object
            additionalProperties: false
            required: [componentId, componentType, componentSource, shareable]
            properties:
              componentId: {$ref: "#/components/schemas/InventoryText"}
              componentType: {$ref: "#/components/schemas/InventoryText"}
              componentSource: {$ref: "#/components/schemas/InventoryText"}
              shareable: {type: integer, format: int64, description: 1 or 0.}
    InventoryService:
      type: object
      additionalProperties: false
      required: [serviceId, selfLink, created, modified, typeLink, vnfId, vnfLink, vnfType, vnfLocation, deploymentRef, components]
      properties:
        serviceId: {type: string}
        selfLink: {$ref: "#/components/schemas/InventoryLink"}
        created: {$ref: "#/components/schemas/InventoryTime"}
        modified: {$ref: "#/components/schemas/InventoryTime"}
        typeLink: {$ref: "#/components/schemas/InventoryLink"}
        vnfId: {type: string}
        vnfLink: {$ref: "#/components/schemas/InventoryNull"}
        vnfType: {type: string}
        vnfLocation: {type: string}
        deploymentRef: {type: string, nullable: true}
        components: {type: array, items: {$ref: "#/components/schemas/InventoryComponent"}}
    InventoryComponent:
      type: object
      additionalProperties: false
      required: [componentId, componentLink, created, modified, componentType, componentSource, status, location, shareable]
      properties:
        componentId: {type: string}
        componentLink: {$ref: "#/components/schemas/InventoryNull"}
        created: {$ref: "#/components/schemas/InventoryTime"}
        modified: {$ref: "#/components/schemas/InventoryTime"}
        componentType: {type: string}
        componentSource: {type: string}
        status: {$ref: "#/components/schemas/InventoryNull"}
        location: {$ref: "#/components/schemas/InventoryNull"}
        shareable: {type: integer, format: int64}
    InventoryServicePage:
      type: object
      additionalProperties: false
      required: [links, totalCount, items]
      properties:
        links: {$ref: "#/components/schemas/InventoryPageLinks"}
        totalCount: {type: integer}
        items: {type: array, maxItems: 25, items: {$ref: "#/components/schemas/InventoryService"}}
    InventoryGroups:
      type: object
      additionalProperties: false
      required: [propertyName, propertyValues]
      properties:
        propertyName: {type: string}
        propertyValues:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [count, propertyValue, dcaeServiceQueryLink]
            properties:
              count: {type: integer}
              propertyValue: {type: string}
              dcaeServiceQueryLink: {$ref: "#/components/schemas/InventoryLink"}
