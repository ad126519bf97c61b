{{- define "sauropod.name" -}}
{{ ternary .Release.Name (printf "%s-sauropod" .Release.Name) (contains "sauropod" .Release.Name) }}
{{- end }}

{{/* For roles, which releases of one name in different namespaces must not share. */}}
{{- define "sauropod.roleName" -}}
{{ .Release.Namespace }}:{{ include "sauropod.name" . }}
{{- end }}

{{- define "sauropod.selector" -}}
app.kubernetes.io/name: sauropod
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sauropod.labels" -}}
{{ include "sauropod.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "sauropod.metadata" -}}
name: {{ include "sauropod.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "sauropod.labels" . | nindent 2 }}
{{- end }}
