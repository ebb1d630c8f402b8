apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: worldd
spec:
  replicas: 3
  serviceName: worldd
  # Hosts do not depend on each other. Updates still go one at a time.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: worldd}
  template:
    metadata:
      labels: {app: worldd}
    spec:
      # Longer than the drain, so that recordings are closed before the kill.
      terminationGracePeriodSeconds: 1860
      automountServiceAccountToken: false
      # The daemon reads WORLDD_ variables as options, and services would add their own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: worldd}
      containers:
        - name: worldd
          # Its CMD names the level.
          image: worldd
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - {name: WORLDD_PUBLIC_URL, value: "https://play.example.com/hosts/$(POD)"}
            - {name: WORLDD_RESUME, value: "1"}
            - {name: WORLDD_NO_MAIN, value: "1"}
            - {name: WORLDD_DRAIN_SECONDS, value: "1800"}
            - {name: WORLDD_THREADS, value: "2"}
            - {name: WORLDD_TOKEN_FILE, value: /etc/worldd/admin.token}
            - {name: WORLDD_JWT_KEY_FILE, value: /etc/worldd/jwt.key}
            - {name: WORLDD_LOG_FORMAT, value: json}
          ports:
            - {name: http, containerPort: 7777}
          # It passes while worlds are being resumed, so a long start needs no probe of its own.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "2", memory: 2Gi}
            # The default of --max-world-bytes follows it.
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /etc/worldd, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: worldd}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worldd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: worldd}
---
apiVersion: v1
kind: Service
metadata:
  name: worldd
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: worldd}
  ports:
    - {name: http, port: 7777}
---
# A service for each host gives it an address that outlives its pod, which nginx needs, since it looks names up once.
# A draining host is not ready, and its players must still reach it.
apiVersion: v1
kind: Service
metadata:
  name: worldd-0
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: worldd-0}
  ports:
    - {name: http, port: 7777}
---
apiVersion: v1
kind: Service
metadata:
  name: worldd-1
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: worldd-1}
  ports:
    - {name: http, port: 7777}
---
apiVersion: v1
kind: Service
metadata:
  name: worldd-2
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: worldd-2}
  ports:
    - {name: http, port: 7777}
