{{- with .Values.metrics }}
{{- $name := include "tollgate.name" $ }}
{{- if .enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  labels:
    {{- include "tollgate.labels" $ | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  # A pod that is not ready has the most to tell.
  publishNotReadyAddresses: true
  selector: {{- include "tollgate.selector" $ | nindent 4 }}
  ports:
    - { name: metrics, port: 9464, targetPort: metrics }
{{- if .serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels:
    {{- include "tollgate.labels" $ | nindent 4 }}
    {{- with .serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "tollgate.selector" $ | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - { port: metrics, interval: {{ quote .serviceMonitor.interval }} }
{{- end }}
{{- if .prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels:
    {{- include "tollgate.labels" $ | nindent 4 }}
    {{- with .prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels:
    {{- include "tollgate.labels" $ | nindent 4 }}
    {{- with .dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  tollgate.json: {{ $.Files.Get "files/dashboard.json" | toJson }}
{{- end }}
{{- else if or .serviceMonitor.enabled .prometheusRule.enabled .dashboard.enabled }}
{{- fail "A ServiceMonitor, rules or a dashboard need metrics.enabled." }}
{{- end }}
{{- end }}
