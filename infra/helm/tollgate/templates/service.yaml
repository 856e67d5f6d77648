apiVersion: v1
kind: Service
metadata:
  name: {{ include "tollgate.name" . }}-api
  labels:
    {{- include "tollgate.labels" . | nindent 4 }}
    app.kubernetes.io/component: api
spec:
  selector:
    {{- include "tollgate.selector" . | nindent 4 }}
    app.kubernetes.io/component: api
  ports:
    - { name: http, port: 80, targetPort: http }
