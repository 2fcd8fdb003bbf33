repo:
  namespace: flopwatch
  api: v2.0
