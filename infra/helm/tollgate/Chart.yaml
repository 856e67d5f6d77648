apiVersion: v2
name: tollgate
description: Durable workflows on Temporal in which each risky action waits for a person
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.27.0-0'
