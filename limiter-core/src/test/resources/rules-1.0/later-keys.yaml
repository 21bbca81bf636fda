local: { shutdown-timeout: 45s }
policies:
  chat:
    limit: 10 usd/month
    outage-allowance: 25%
    on-plan-failure: deny
    retry: { repeat: idempotent }
  trial: { limit: { allow: 5 usd/30d, starts: first-use } }
  login: { key: principal, limit: 5/15m, lockout: [30m, 2h] }
