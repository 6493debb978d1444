# What the platform's rules should say. `gatehouse policy test` runs every .yaml
# file beside the rules. The door defaults to mcp and the environment to production.
cases:
  - {name: a viewer reads, role: viewer, product: steerd, operation: list_contacts, expect: allow}
  - {name: a viewer does not write, role: viewer, product: steerd, operation: create_contact, expect: deny}
  - {name: nor over REST, role: viewer, product: steerd, door: rest, operation: create_contact, expect: deny}
  - {name: a member writes, role: member, product: steerd, operation: create_contact, expect: allow}
  - {name: a member does not delete, role: member, product: steerd, door: rest, operation: delete_contact, expect: deny}
  - {name: an admin deletes over REST, role: admin, product: steerd, door: rest, operation: delete_contact, expect: allow}
  - {name: so does a service key, role: service, product: steerd, door: rest, operation: delete_contact, expect: allow}
  - {name: no dangerous operation is a tool, role: owner, environment: local, product: steerd, operation: delete_contact, expect: deny}
