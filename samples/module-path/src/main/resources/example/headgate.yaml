policies:
  hello: { limit: 2/h }
