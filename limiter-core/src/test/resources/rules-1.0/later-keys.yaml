local: { shutdown-timeout: 45s }
policies:
  chat:
    limit: 10 usd/month
    outage-allowance: 25%
    on-plan-failure: deny
    retry: { repeat: idempotent }
