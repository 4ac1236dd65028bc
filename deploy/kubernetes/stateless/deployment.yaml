apiVersion: apps/v1
kind: Deployment
metadata:
  name: byname
spec:
  # The autoscaler sets the count.
  replicas: null
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: byname
      containers:
        - name: byname
          env:
            # Long enough for every proxy to learn that the pod is going.
            - {name: BYNAME_DRAIN_DELAY, value: 5s}
            # Clients keep one connection, so new replicas would otherwise get no load.
            - {name: BYNAME_MAX_CONNECTION_AGE, value: 2m}
