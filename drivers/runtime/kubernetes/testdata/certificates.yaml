# The fields of cert-manager's Certificate that Loopwright writes. No controller acts on it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: certificates.cert-manager.io
spec:
  group: cert-manager.io
  scope: Namespaced
  names: {kind: Certificate, plural: certificates}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              required: [issuerRef, secretName]
              properties:
                commonName: &text {type: string}
                secretName: *text
                dnsNames: &texts {type: array, items: *text}
                ipAddresses: *texts
                emailAddresses: *texts
                uris: *texts
                subject:
                  type: object
                  properties: {countries: *texts, provinces: *texts, localities: *texts, organizations: *texts, organizationalUnits: *texts}
                issuerRef:
                  type: object
                  required: [name]
                  properties: {name: *text, kind: *text, group: *text}
                secretTemplate:
                  type: object
                  properties:
                    labels: {type: object, additionalProperties: *text}
                keystores:
                  type: object
                  properties:
                    jks: &keystore
                      type: object
                      required: [create, passwordSecretRef]
                      properties:
                        create: {type: boolean}
                        passwordSecretRef: {type: object, required: [name], properties: {name: *text, key: *text}}
                    pkcs12: *keystore
