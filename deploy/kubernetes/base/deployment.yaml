apiVersion: apps/v1
kind: Deployment
metadata:
  name: byname
spec:
  # Objects hold state, so there is one replica, and never two during an update.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: byname
  template:
    metadata:
      labels:
        app.kubernetes.io/name: byname
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
        prometheus.io/path: /metrics
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Kubernetes would otherwise add BYNAME_* variables for the service named byname.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: byname
          image: byname-demo
          imagePullPolicy: IfNotPresent
          env:
            - {name: BYNAME_TOKENS, value: /etc/byname/tokens}
            - {name: BYNAME_LOG_FORMAT, value: json}
            - {name: BYNAME_GRACE, value: 25s}
            - {name: BYNAME_MAX_HELD_BYTES, value: 256MiB}
          ports:
            - {name: rpc, containerPort: 50051}
            - {name: admin, containerPort: 9464}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
          resources:
            requests: {cpu: 500m, memory: 128Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tokens, mountPath: /etc/byname, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: byname-tokens, defaultMode: 0440}
