title: Request that asks a server what it is
name: version-request
logsource: {product: zeek, service: http}
detection:
  # No browser or library leaves out both headers. The version tells this from a request that the snap length cut.
  bare: {method: [GET, HEAD, OPTIONS], uri: /, request_version: '1.0', host: null, user_agent: null}
  escapes: {uri|contains: '/nice ports,/'}
  condition: bare or escapes
---
title: Half-open or empty connection
name: port-check
logsource: {product: zeek, service: conn}
detection:
  opened_and_dropped: {attempt: [syn, connect], conn_state: RSTO}
  condition: opened_and_dropped
---
title: Service fingerprinting
id: ea1d6f7b-002e-4eb2-a24e-574efe74025a
name: service-fingerprint
author: sshids
description: Finds a port open without using it, then sends the least request that makes the server name itself.
level: high
tags: [attack.discovery, attack.t1046]
falsepositives: [A load balancer with both TCP and bare HTTP health checks, Asset inventory]
correlation:
  type: temporal_ordered
  rules: [port-check, version-request]
  group-by: [id.orig_h, id.resp_h, id.resp_p]
  timespan: 5m
sshids:
  summary: Found port {id.resp_p} open on {id.resp_h}, then sent bare requests to identify the service
  examples:
    match:
      - - {table: conn, proto: tcp, conn_state: RSTO, history: ShR, id.resp_p: 80}
        - {table: http, method: GET, uri: /, request_version: '1.0', id.resp_p: 80}
    no_match:
      - - {table: conn, proto: tcp, conn_state: RSTO, history: ShR, id.resp_p: 80}
        - {table: http, method: GET, uri: /, request_version: '1.0', host: example.com, id.resp_p: 80}
