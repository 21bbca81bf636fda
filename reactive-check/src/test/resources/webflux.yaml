http:
  trusted-proxies: [127.0.0.1]
  exempt: [198.51.100.0/24]
policies:
  api: { match: /api/**, limit: 1/day }
  stream: { key: "header:X-User", limit: 1 concurrent }
  planned: { key: "header:X-User", plan: plans, limit: 1/day, plans: { pro: { limit: 50/day } } }
  refunded: { key: "header:X-User", limit: 5/day, refund-on: 5xx }
  admins: { key: principal, when: "role:admin", limit: 0/day }
