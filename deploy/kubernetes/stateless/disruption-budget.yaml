apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: byname
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: byname
