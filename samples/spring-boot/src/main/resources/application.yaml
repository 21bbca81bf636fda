server:
  address: 127.0.0.1
management:
  endpoints.web.exposure.include: health, headgate
  endpoint.health.show-details: always
headgate:
  admin:
    token: ${ADMIN_TOKEN:}
  policies:
    everything:
      match: /**
      exempt: [/model, /actuator/**, /headgate/**]
      limit: 100/min
    chat:
      key: principal
      limits: { rate: 5/min, tokens: 1000 tokens/day, streams: 1 concurrent }
      cost: { tokens: arg:question.maxTokens }
      plan: claim:plan
      plans:
        pro: { rate: 60/min, tokens: 100k tokens/day, streams: 4 concurrent }
    model:
      key: global
      limits: { tokens: 20k tokens/min, inflight: 8 concurrent }
      queue: { size: 100, max-wait: 10s }
      retry: { deadline: 1m }
