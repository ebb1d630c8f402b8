# kubectl apply -k deploy/kubernetes, once the two secrets of docs/deployment.md exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [hosts.yaml, proxy.yaml]
configMapGenerator:
  - name: worldd-proxy
    files: [nginx.conf]
images:
  - name: worldd
    newName: registry.example.com/my-game
    newTag: "1"
