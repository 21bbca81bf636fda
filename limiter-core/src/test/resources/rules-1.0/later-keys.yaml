redis: { mask-callers: true }
local: { shutdown-timeout: 45s }
http: { path-case: ignore, max-body: 2MiB }
policies:
  chat:
    limit: 10 usd/month
    outage-allowance: 25%
    on-plan-failure: deny
    retry: { repeat: idempotent }
  trial: { limit: { allow: 5 usd/30d, starts: first-use } }
  login: { key: principal, limit: 5/15m, reset-on: 2xx, lockout: [30m, 2h] }
  bots:
    match: /**
    when: header:User-Agent = *bot*
    unless: ip = 10.0.0.0/8
    key: header:X-Api-Key
    missing-key: deny
    stage: before-authentication
    limit: 10/min
  search: { match: /search, replaces: bots, limit: 100/min }
  llm:
    limit: 100/min
    plans: { pro: {} }
    priority: attribute:tier
    priorities: [interactive, batch]
    headroom: { interactive: 30% }
    queue: { fair-by: principal, weights: { pro: 3 } }
