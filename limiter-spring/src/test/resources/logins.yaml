policies:
  account:
    match: POST /*/login
    key: lower(form:username)
    limit: { allow: 3/15m, algorithm: sliding-log }
    count-only: 401
    reset-on: 2xx
    lockout: 30m
