apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "tollgate.name" . }}
  labels: {{- include "tollgate.labels" . | nindent 4 }}
data:
  tollgate.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
  {{- range $path, $content := .Values.configFiles }}
  {{ include "tollgate.configKey" $path | quote }}: {{ ternary $content (toYaml $content) (kindIs "string" $content) | toJson }}
  {{- end }}
