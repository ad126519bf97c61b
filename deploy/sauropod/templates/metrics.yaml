apiVersion: v1
kind: Service
metadata:
  {{- include "sauropod.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "sauropod.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 9464, targetPort: http}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "sauropod.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "sauropod.selector" . | nindent 6 }}
  endpoints:
    - {port: http, path: /metrics, interval: {{ .Values.serviceMonitor.interval }}}
{{- end }}
