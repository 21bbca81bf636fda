policies:
  tenants:
    match: /*/tenants
    key: claim:tenant
    missing-key: deny
    limit: 1/h
    plan: claim:plan
    plans: { pro: 3/h }
  guests:
    match: /*/guests
    key: principal
    when: claim:realm_access.roles = guest
    unless: role:admin
    limit: 1/h
