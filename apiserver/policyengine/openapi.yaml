openapi: 3.0.3
info:
  title: Policy engine API
  version: 1.0.0
tags:
  - name: Policy engine (legacy)
    description: What CLAMP calls in the legacy engine, served from the built-in store. Credentials are not checked.
  - name: Policy engine (TOSCA)
    description: What CLAMP calls in the newer engine, served from the built-in store. Credentials are not checked.
paths:
  /pdp/api/getConfig:
    post:
      tags: [Policy engine (legacy)]
      operationId: engineGetConfig
      summary: Get the served policies that a filter matches
      requestBody: {$ref: "#/components/requestBodies/EngineFilter"}
      responses:
        "200": {$ref: "#/components/responses/EngineConfigs"}
        "400": {$ref: "#/components/responses/EngineMiss"}
        default: {$ref: "#/components/responses/EngineLegacyError"}
  /pdp/api/listConfig:
    post:
      tags: [Policy engine (legacy)]
      operationId: engineListConfig
      summary: List the served policies that a filter matches
      requestBody: {$ref: "#/components/requestBodies/EngineFilter"}
      responses:
        "200": {$ref: "#/components/responses/EngineNames"}
        default: {$ref: "#/components/responses/EngineLegacyError"}
  /pdp/api/createPolicy:
    put:
      tags: [Policy engine (legacy)]
      operationId: engineCreateLegacy
      summary: Store a policy without serving it
      requestBody: {$ref: "#/components/requestBodies/EngineLegacyPolicy"}
      responses:
        "200": {$ref: "#/components/responses/EngineText"}
        default: {$ref: "#/components/responses/EngineLegacyError"}
  /pdp/api/updatePolicy:
    put:
      tags: [Policy engine (legacy)]
      operationId: engineUpdateLegacy
      summary: The same as createPolicy
      requestBody: {$ref: "#/components/requestBodies/EngineLegacyPolicy"}
      responses:
        "200": {$ref: "#/components/responses/EngineText"}
        default: {$ref: "#/components/responses/EngineLegacyError"}
  /pdp/api/pushPolicy:
    put:
      tags: [Policy engine (legacy)]
      operationId: enginePushLegacy
      summary: Serve a stored policy
      requestBody: {$ref: "#/components/requestBodies/EngineLegacyTarget"}
      responses:
        "200": {$ref: "#/components/responses/EngineText"}
        default: {$ref: "#/components/responses/EngineLegacyError"}
  /pdp/api/deletePolicy:
    delete:
      tags: [Policy engine (legacy)]
      operationId: engineDeleteLegacy
      summary: Stop serving a policy (PDP), or also forget it (PAP)
      requestBody: {$ref: "#/components/requestBodies/EngineLegacyTarget"}
      responses:
        "200": {$ref: "#/components/responses/EngineText"}
        default: {$ref: "#/components/responses/EngineLegacyError"}
  /policy/api/v1/policytypes:
    post:
      tags: [Policy engine (TOSCA)]
      operationId: engineCreateTypes
      summary: Store or replace policy types
      requestBody: {$ref: "#/components/requestBodies/EngineTypes"}
      responses:
        "200": {$ref: "#/components/responses/EngineTypes"}
        default: {$ref: "#/components/responses/EngineError"}
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineListTypes
      summary: List the highest version of each policy type
      responses:
        "200": {$ref: "#/components/responses/EngineTypes"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/api/v1/policytypes/{type}:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineGetLatestType
      summary: Get the highest version of a policy type
      parameters:
        - {$ref: "#/components/parameters/EngineType"}
      responses:
        "200": {$ref: "#/components/responses/EngineTypes"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/api/v1/policytypes/{type}/versions/{typeVersion}:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineGetType
      summary: Get a policy type
      parameters:
        - {$ref: "#/components/parameters/EngineType"}
        - {$ref: "#/components/parameters/EngineTypeVersion"}
      responses:
        "200": {$ref: "#/components/responses/EngineTypes"}
        default: {$ref: "#/components/responses/EngineError"}
    delete:
      tags: [Policy engine (TOSCA)]
      operationId: engineDeleteType
      summary: Forget a policy type
      parameters:
        - {$ref: "#/components/parameters/EngineType"}
        - {$ref: "#/components/parameters/EngineTypeVersion"}
      responses:
        "200": {$ref: "#/components/responses/EngineTypes"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/api/v1/policies:
    post:
      tags: [Policy engine (TOSCA)]
      operationId: engineCreatePolicies
      summary: Store policies without serving them
      requestBody: {$ref: "#/components/requestBodies/EnginePolicies"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineListPolicies
      summary: List the stored policies
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/api/v1/policies/{name}:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineGetVersions
      summary: Get every stored version of a policy
      parameters:
        - {$ref: "#/components/parameters/EngineName"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/api/v1/policies/{name}/versions/{version}:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineGetPolicy
      summary: Get a version of a policy, or the "latest" or "deployed" one
      parameters:
        - {$ref: "#/components/parameters/EngineName"}
        - {$ref: "#/components/parameters/EngineVersion"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
    delete:
      tags: [Policy engine (TOSCA)]
      operationId: engineDeletePolicy
      summary: Undeploy and forget a version of a policy
      parameters:
        - {$ref: "#/components/parameters/EngineName"}
        - {$ref: "#/components/parameters/EngineVersion"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/api/v1/policytypes/{type}/versions/{typeVersion}/policies:
    post:
      tags: [Policy engine (TOSCA)]
      operationId: engineCreatePoliciesOfType
      summary: Store policies without serving them
      parameters:
        - {$ref: "#/components/parameters/EngineType"}
        - {$ref: "#/components/parameters/EngineTypeVersion"}
      requestBody: {$ref: "#/components/requestBodies/EnginePolicies"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineListPoliciesOfType
      summary: List the stored policies
      parameters:
        - {$ref: "#/components/parameters/EngineType"}
        - {$ref: "#/components/parameters/EngineTypeVersion"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/api/v1/policytypes/{type}/versions/{typeVersion}/policies/{name}:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineGetVersionsOfType
      summary: Get every stored version of a policy
      parameters:
        - {$ref: "#/components/parameters/EngineType"}
        - {$ref: "#/components/parameters/EngineTypeVersion"}
        - {$ref: "#/components/parameters/EngineName"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/api/v1/policytypes/{type}/versions/{typeVersion}/policies/{name}/versions/{version}:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineGetPolicyOfType
      summary: Get a version of a policy, or the "latest" or "deployed" one
      parameters:
        - {$ref: "#/components/parameters/EngineType"}
        - {$ref: "#/components/parameters/EngineTypeVersion"}
        - {$ref: "#/components/parameters/EngineName"}
        - {$ref: "#/components/parameters/EngineVersion"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
    delete:
      tags: [Policy engine (TOSCA)]
      operationId: engineDeletePolicyOfType
      summary: Undeploy and forget a version of a policy
      parameters:
        - {$ref: "#/components/parameters/EngineType"}
        - {$ref: "#/components/parameters/EngineTypeVersion"}
        - {$ref: "#/components/parameters/EngineName"}
        - {$ref: "#/components/parameters/EngineVersion"}
      responses:
        "200": {$ref: "#/components/responses/EnginePolicies"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/pap/v1/pdps:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineListGroups
      summary: List the one group to which policies can be deployed
      responses:
        "200": {$ref: "#/components/responses/EngineGroups"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/pap/v1/pdps/deployments/batch:
    post:
      tags: [Policy engine (TOSCA)]
      operationId: engineDeployBatch
      summary: Deploy and undeploy policies, all or none
      requestBody: {$ref: "#/components/requestBodies/EngineBatch"}
      responses:
        "200": {$ref: "#/components/responses/EngineDone"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/pap/v1/pdps/policies:
    post:
      tags: [Policy engine (TOSCA)]
      operationId: engineDeploy
      summary: Deploy policies, all or none
      requestBody: {$ref: "#/components/requestBodies/EngineDeploy"}
      responses:
        "200": {$ref: "#/components/responses/EngineDone"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/pap/v1/pdps/policies/{name}:
    delete:
      tags: [Policy engine (TOSCA)]
      operationId: engineUndeploy
      summary: Undeploy a policy
      parameters:
        - {$ref: "#/components/parameters/EngineName"}
      responses:
        "200": {$ref: "#/components/responses/EngineDone"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/pap/v1/pdps/policies/{name}/versions/{version}:
    delete:
      tags: [Policy engine (TOSCA)]
      operationId: engineUndeployVersion
      summary: Undeploy a policy if it is deployed in this version
      parameters:
        - {$ref: "#/components/parameters/EngineName"}
        - {$ref: "#/components/parameters/EngineVersion"}
      responses:
        "200": {$ref: "#/components/responses/EngineDone"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/pap/v1/policies/deployed:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineListDeployed
      summary: List the deployed policies
      responses:
        "200": {$ref: "#/components/responses/EngineDeployments"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/pap/v1/policies/deployed/{name}:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineGetDeployed
      summary: Ask whether a policy is deployed
      parameters:
        - {$ref: "#/components/parameters/EngineName"}
      responses:
        "200": {$ref: "#/components/responses/EngineDeployments"}
        default: {$ref: "#/components/responses/EngineError"}
  /policy/pap/v1/policies/deployed/{name}/{version}:
    get:
      tags: [Policy engine (TOSCA)]
      operationId: engineGetDeployedVersion
      summary: Ask whether a version of a policy is deployed
      parameters:
        - {$ref: "#/components/parameters/EngineName"}
        - {$ref: "#/components/parameters/EngineVersion"}
      responses:
        "200": {$ref: "#/components/responses/EngineDeployment"}
        default: {$ref: "#/components/responses/EngineError"}
components:
  parameters:
    EngineType: {name: type, in: path, required: true, schema: {type: string}, example: onap.policies.monitoring.tcagen2}
    EngineTypeVersion: {name: typeVersion, in: path, required: true, schema: {type: string}, example: 1.0.0}
    EngineName: {name: name, in: path, required: true, schema: {type: string}}
    EngineVersion: {name: version, in: path, required: true, schema: {type: string}, example: 1.0.0}
  requestBodies:
    EngineFilter:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              policyName: {type: string, nullable: true, example: loop.Config_MS_tca}
              onapName: {type: string, nullable: true}
              configName: {type: string, nullable: true}
              configAttributes: {type: object, nullable: true, additionalProperties: {type: string}}
              unique: {type: boolean, nullable: true}
    EngineLegacyPolicy:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [policyName]
            properties:
              policyName: {type: string, example: loop.tca}
              policyClass: {type: string, nullable: true, description: Decision for a guard.}
              policyConfigType: {type: string, nullable: true, description: "MicroService, BRMS_PARAM or Base."}
              onapName: {type: string, nullable: true}
              configName: {type: string, nullable: true}
              configBody: {type: string, nullable: true, description: At most 8 MiB.}
              configBodyType: {type: string, nullable: true}
              attributes: {type: object, nullable: true, description: "RULE and MATCHING, each an object of strings."}
    EngineLegacyTarget:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [policyName]
            properties:
              policyName: {type: string, description: "As it was created, or a full name such as loop.Config_MS_tca.1.xml."}
              policyType: {type: string, nullable: true, description: "MicroService, BRMS_Param, Base or Decision."}
              policyComponent: {type: string, nullable: true, description: "To delete: PDP or PAP."}
    EngineTypes:
      required: true
      description: A TOSCA service template with policy_types and data_types.
      content:
        application/json:
          schema: {type: object, required: [policy_types]}
        application/yaml: {}
    EnginePolicies:
      required: true
      description: A TOSCA service template with topology_template.policies, or an object with policy-id and content.
      content:
        application/json:
          schema: {type: object}
        application/yaml: {}
    EngineBatch:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [groups]
            properties:
              groups:
                type: array
                items:
                  type: object
                  properties:
                    deploymentSubgroups:
                      type: array
                      items:
                        type: object
                        required: [action]
                        properties:
                          action: {type: string, enum: [POST, DELETE]}
                          policies: {type: array, items: {type: object, required: [name]}, example: [{name: tca, version: 1.0.0}]}
    EngineDeploy:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [policies]
            properties:
              policies: {type: array, items: {type: object, required: [policy-id]}, example: [{policy-id: tca, policy-version: 1.0.0}]}
  responses:
    EngineText:
      description: What was done.
      content:
        text/plain: {}
    EngineLegacyError:
      description: A code such as PE300, and the cause. After a 503 the change is stored but not announced; send it again.
      content:
        text/plain: {}
    EngineConfigs:
      description: The matches.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/EngineConfigs"}
    EngineMiss:
      description: One element with CONFIG_NOT_FOUND if nothing matches; text if the filter is not valid.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/EngineConfigs"}
        text/plain: {}
    EngineNames:
      description: One line for each match.
      content:
        application/json:
          schema: {type: array, items: {type: string}}
    EngineTypes:
      description: A TOSCA service template.
      content:
        application/json:
          schema:
            type: object
            required: [tosca_definitions_version, policy_types, data_types]
            properties:
              policy_types: {type: object}
              data_types: {type: object}
    EnginePolicies:
      description: A TOSCA service template.
      content:
        application/json:
          schema:
            type: object
            required: [tosca_definitions_version, topology_template]
            properties:
              topology_template:
                type: object
                required: [policies]
                properties:
                  policies: {type: array, items: {type: object, minProperties: 1, maxProperties: 1}}
    EngineGroups:
      description: The group.
      content:
        application/json:
          schema:
            type: object
            required: [groups]
            properties:
              groups: {type: array, items: {type: object, required: [name, pdpGroupState, pdpSubgroups]}}
    EngineDone:
      description: The change is stored and announced.
      content:
        application/json:
          schema: {type: object, additionalProperties: false}
    EngineDeployments:
      description: The deployed policies.
      content:
        application/json:
          schema: {type: array, items: {$ref: "#/components/schemas/EngineDeployment"}}
    EngineDeployment:
      description: The policy is deployed.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/EngineDeployment"}
    EngineError:
      description: >-
        400 for bad input, 404 for what does not exist, 409 for a version that exists with other content, 413, 415,
        or 503 if the change is stored but not announced; then send it again.
      content:
        application/json:
          schema:
            type: object
            required: [status, message]
            properties:
              status: {type: integer}
              message: {type: string}
  schemas:
    EngineConfigs:
      type: array
      minItems: 1
      items:
        type: object
        required: [policyName, policyVersion, policyConfigStatus, policyConfigMessage, config]
        properties:
          policyName: {type: string, nullable: true}
          policyVersion: {type: string, nullable: true}
          policyConfigStatus: {type: string, enum: [CONFIG_RETRIEVED, CONFIG_NOT_FOUND]}
          policyConfigMessage: {type: string}
          type: {type: string, enum: [JSON, OTHER]}
          config: {type: string, nullable: true}
    EngineDeployment:
      type: object
      additionalProperties: false
      required: [policy-id, policy-version, policy-type, policy-type-version]
      properties:
        policy-id: {type: string}
        policy-version: {type: string}
        policy-type: {type: string}
        policy-type-version: {type: string}
        success-count: {type: integer}
        failure-count: {type: integer}
        incomplete-count: {type: integer}
