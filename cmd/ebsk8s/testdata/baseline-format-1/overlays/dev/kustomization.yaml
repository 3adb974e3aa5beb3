resources: [../../base]
patches:
  - target: {kind: StorageClass}
    patch: "- {op: replace, path: /parameters/type, value: io2}"
