# Relationships between components, and between a component and its host.

relationships:
  dcae.relationships.depends_on: {derived_from: cloudify.relationships.depends_on}

  dcae.relationships.component_contained_in:
    derived_from: cloudify.relationships.contained_in
    target_interfaces:
      cloudify.interfaces.relationship_lifecycle: {preconfigure: relationships}

  dcae.relationships.component_connected_to:
    derived_from: cloudify.relationships.connected_to
    target_interfaces:
      cloudify.interfaces.relationship_lifecycle: {preconfigure: relationships, unlink: relationships}

  dcae.relationships.component_registered_to:
    derived_from: cloudify.relationships.connected_to
    target_interfaces:
      cloudify.interfaces.relationship_lifecycle:
        preconfigure:
          implementation: relationships
          inputs:
            name_to_register: {type: string}
            address_to_register: {type: string}
            port_to_register: {type: string}
        unlink: relationships
