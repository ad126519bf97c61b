apiVersion: v2
name: sauropod
description: A Kubernetes operator for YTsaurus that runs each update as a durable Temporal workflow
type: application
version: 0.1.0
appVersion: 0.1.0
