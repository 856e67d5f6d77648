apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "tollgate.name" . }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
