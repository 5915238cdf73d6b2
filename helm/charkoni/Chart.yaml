apiVersion: v2
name: charkoni
description: A headless game server for Parchís, Ludo, Pachisi and their relatives
type: application
version: 2.0.0
appVersion: 2.0.0
kubeVersion: ">=1.27.0-0" # native gRPC probes
