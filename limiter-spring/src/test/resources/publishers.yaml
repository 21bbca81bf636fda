policies:
  stream: { key: "header:X-User", limit: 1 concurrent }
  admins: { key: principal, when: "role:admin", limit: 0/day }
  budget: { match: /chat, key: "header:X-User", limit: 1000 tokens/day, cost: { tokens: 500 } }
