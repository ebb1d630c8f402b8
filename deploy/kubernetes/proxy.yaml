apiVersion: apps/v1
kind: Deployment
metadata:
  name: worldd-proxy
spec:
  replicas: 2
  selector:
    matchLabels: {app: worldd-proxy}
  template:
    metadata:
      labels: {app: worldd-proxy}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 101
        runAsGroup: 101
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nginx
          image: nginx:stable
          command: [nginx, -p, /tmp, -c, /etc/proxy/nginx.conf, -e, stderr, -g, "daemon off;"]
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            tcpSocket: {port: https}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: configuration, mountPath: /etc/proxy, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: configuration
          projected:
            sources:
              - configMap: {name: worldd-proxy}
              - secret: {name: worldd-tls}
        - name: scratch
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worldd-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: worldd-proxy}
---
apiVersion: v1
kind: Service
metadata:
  name: worldd-proxy
spec:
  type: LoadBalancer
  selector: {app: worldd-proxy}
  ports:
    - {name: https, port: 443, targetPort: https}
