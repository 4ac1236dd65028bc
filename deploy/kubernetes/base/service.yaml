apiVersion: v1
kind: Service
metadata:
  name: byname
spec:
  selector:
    app.kubernetes.io/name: byname
  ports:
    - {name: rpc, port: 50051, targetPort: rpc, appProtocol: kubernetes.io/h2c}
