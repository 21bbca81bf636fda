policies:
  sockets:
    match: /sockets/**
    key: principal
    limit: 2 concurrent
