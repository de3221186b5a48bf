openapi: 3.0.3
info: {title: Adoption, version: "1"}
paths:
  /api/v1/adoptions/preview:
    post:
      operationId: previewAdoption
      tags: [Adoption]
      summary: Show what there is of a deployment that Cloudify installed, and how it differs from its blueprint
      description: It waits up to 30 seconds for the workers of the clusters, and then answers 504 with the reason.
      requestBody: &order
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [id, service_type_id]
              properties:
                id: {type: string, description: "Cloudify's deployment id, as in the label cfydeployment."}
                service_type_id: {type: string}
                inputs: {type: object, additionalProperties: true, description: Those that it was installed with.}
      responses:
        "200": {description: Nothing was changed., content: {application/json: {schema: {$ref: "#/components/schemas/AdoptionPreview"}}}}
        default: &refused {$ref: "#/components/responses/ChangeRefused"}
  /api/v1/adoptions:
    post:
      operationId: adoptDeployment
      tags: [Adoption]
      summary: Take over a deployment that Cloudify installed on Kubernetes, and restart nothing
      description: It looks as the preview does, and answers 409 if that has problems. An adoption that fails deletes nothing.
      requestBody: *order
      responses: &begun
        "202": {$ref: "#/components/responses/Begun"}
        default: *refused
  /api/v1/deployments/{id}/disown:
    post:
      operationId: disownDeployment
      tags: [Adoption]
      summary: Forget a deployment on Kubernetes, and leave it running
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses: *begun
components:
  schemas:
    AdoptionPreview:
      type: object
      required: [adoptable, nodes]
      properties:
        adoptable: {type: boolean, description: False if there are problems.}
        problems: &lines {type: array, items: {type: string}}
        warnings: *lines
        nodes:
          type: array
          items:
            type: object
            required: [node]
            properties:
              node: {type: string}
              components: {type: array, items: {type: string}, description: The names under which its instances run.}
              objects: {type: array, items: {type: string}, description: Its objects in Kubernetes.}
              keys: {type: array, items: {type: string}, description: Its keys in Consul.}
              differences:
                type: array
                items: {type: string}
                description: Where it is not as the blueprint and inputs say, and what a later heal or update does about that.
