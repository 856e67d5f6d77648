{{- range $role, $own := .Values.roles }}
{{- $pod := deepCopy $.Values.pods }}
{{- range $key, $value := $own }}{{ $_ := set $pod $key $value }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "tollgate.name" $ }}-{{ $role }}
  labels:
    {{- include "tollgate.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
spec:
  {{- /* Null leaves the number to an autoscaler. */}}
  {{- if not (kindIs "invalid" $own.replicas) }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "tollgate.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels:
        {{- include "tollgate.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
        {{- with $pod.labels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations: {{ toJson $pod.annotations }}
    spec:
      serviceAccountName: {{ include "tollgate.name" $ }}
      automountServiceAccountToken: false
      # They would add variables named TOLLGATE_* and TEMPORAL_*.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ $.Values.terminationGracePeriodSeconds }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      nodeSelector: {{ toJson $pod.nodeSelector }}
      tolerations: {{ toJson $pod.tolerations }}
      affinity: {{ toJson $pod.affinity }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "tollgate.selector" $ | nindent 14 }}
              app.kubernetes.io/component: {{ $role }}
      containers:
        - name: tollgate
          image: "{{ required "Set image.repository." $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [serve, --role, {{ $role }}, --host, 0.0.0.0]
          envFrom:
            - secretRef:
                name: {{ required "Set envSecret to the name of a Secret." $.Values.envSecret | quote }}
          env:
            {{- /* Without these, each pod would make a token and a SQLite store of its own. */}}
            {{- range list "TOLLGATE_API_TOKEN" "TOLLGATE_DATABASE_URL" }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: { name: {{ quote $.Values.envSecret }}, key: {{ . }} }
            {{- end }}
            - name: TEMPORAL_ADDRESS
              value: {{ required "Set temporal.address." $.Values.temporal.address | quote }}
            - name: TEMPORAL_NAMESPACE
              value: {{ quote $.Values.temporal.namespace }}
            {{- if $.Values.metrics.enabled }}
            - name: TOLLGATE_METRICS_ADDRESS
              value: 0.0.0.0:9464
            {{- end }}
            {{- range $name, $value := $.Values.env }}
            - name: {{ quote $name }}
              value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
            {{- end }}
          ports:
            - { name: http, containerPort: 7411 }
            {{- if $.Values.metrics.enabled }}
            - { name: metrics, containerPort: 9464 }
            {{- end }}
          # A start waits for the store's migrations.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 4
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 4
          lifecycle:
            # Proxies go on sending for a moment after a pod is told to stop.
            preStop:
              exec:
                command: [sleep, "5"]
          resources: {{ toJson $pod.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            # The whole folder: Kubernetes never updates a subPath.
            - { name: config, mountPath: /etc/tollgate, readOnly: true }
            - { name: home, mountPath: /var/lib/tollgate }
            - { name: tmp, mountPath: /tmp }
            {{- if $.Values.filesSecret }}
            - { name: secrets, mountPath: /run/secrets/tollgate, readOnly: true }
            {{- end }}
            {{- if $.Values.workspace.claim }}
            - { name: workspace, mountPath: /workspace }
            {{- end }}
            {{- with $pod.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "tollgate.name" $ }}
            items:
              - { key: tollgate.yaml, path: tollgate.yaml }
              {{- range $path, $_ := $.Values.configFiles }}
              - { key: {{ include "tollgate.configKey" $path | quote }}, path: {{ quote $path }} }
              {{- end }}
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        {{- with $.Values.filesSecret }}
        - name: secrets
          secret: { secretName: {{ quote . }}, defaultMode: 288 } # 0440
        {{- end }}
        {{- with $.Values.workspace.claim }}
        - name: workspace
          persistentVolumeClaim: { claimName: {{ quote . }} }
        {{- end }}
        {{- with $pod.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
