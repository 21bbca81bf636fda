policies:
  export: { key: principal, limit: 9/day }
