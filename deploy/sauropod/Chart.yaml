apiVersion: v2
name: sauropod
description: A Kubernetes operator for YTsaurus that runs each update as a durable Temporal workflow
type: application
kubeVersion: ">=1.27.0-0"
version: 0.2.0
appVersion: 0.2.0
