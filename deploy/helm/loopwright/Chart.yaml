apiVersion: v2
name: loopwright
description: A durable orchestrator for ONAP DCAE blueprints
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
