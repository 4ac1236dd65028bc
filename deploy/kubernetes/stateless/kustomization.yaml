# For a service whose objects hold no state, so that any replica can answer any call.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base, disruption-budget.yaml, autoscaler.yaml]
patches:
  - path: deployment.yaml
