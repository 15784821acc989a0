# Every key of version 1. Teams keep files like this one, so it must always load: never edit it.
version: 1
rules:
  - id: v1-container
    area: workloads
    severity: critical
    confidence: confirmed
    openshift:
      - {from: 4.10, before: 4.10.40}
      - {from: "4.11"}
    log:
      source: container
      namespace: shop
      pod: web-*|api-*
      container: app
      pattern: '(?i)cannot reach (?P<backend>.+) with password=(?P<secret>\S+)'
      count: 2
      within: 1d
    summary: '{{count}} failures in {{objects}}'
    cause: It logged "{{match}}" for {{ backend }} and {{secret}}.
    fix: |
      Run:
        oc exec -n {{namespace}} {{name}} -- ping {{backend}}
        sh -c "ping {{backend}}"
    links: [https://example.com/kb/1, https://example.com/kb/2]
  - id: v1-object
    area: workloads
    severity: warning
    object:
      kind: pods
      namespace: shop
      where: now - (.metadata.creationTimestamp | fromdate) > 3600 and any(.spec.containers[].env[]; .name == "DB_PASSWORD")
      field: .spec.containers[].env[] | select(.name == "DB_PASSWORD") | .value
    summary: '{{objects}} has {{value}} in plain text'
    cause: It is in the pod's spec.
    fix: Use a Secret.
    links: https://example.com/kb/3
---
version: 1
rules:
  - {id: v1-journal, area: host, severity: info, kubernetes: {before: 1.40}, log: {source: journal, unit: kubelet, pattern: x}, summary: s, cause: c, fix: f}
  - {id: v1-kernel, area: host, severity: info, log: {source: kernel, pattern: x}, summary: s, cause: c, fix: f}
  - {id: v1-audit, area: audit, severity: info, log: {source: audit, pattern: x}, summary: s, cause: c, fix: f}
