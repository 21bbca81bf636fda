# The rules under which format-1.redis was written. Neither file ever changes.
policies:
  bucket: { key: ip, limit: 10/h }
  leaky: { key: ip, limit: { allow: 1/1500ms, algorithm: leaky-bucket } }
  granted: { key: principal, limit: 10/h }
  debt: { key: header:X-Api-Key, limit: { allow: 5/h, algorithm: fixed-window } }
  sliding: { key: query:user, limit: { allow: 10/h, algorithm: sliding-window } }
  log: { key: global, limit: { allow: 10/h, algorithm: sliding-log } }
  slots: { key: principal + header:X-Team, limit: 3 concurrent }
  calendar:
    key: principal
    limits:
      daily: 100/day
      weekly: 1_000_000_000_000_000 tokens/week
      monthly: 10 usd/month
