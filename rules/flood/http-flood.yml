title: Web request
name: web-request
logsource: {product: zeek, service: http}
detection:
  any: {method: [GET, POST, HEAD]}
  condition: any
---
title: HTTP request flood
id: 49afdece-79c0-4ab7-8cc8-4fa15541a172
name: http-flood
author: sshids
level: high
tags: [attack.impact, attack.t1499.002]
falsepositives: [A load test, A reverse proxy or a busy API client]
correlation:
  type: event_count
  rules: [web-request]
  group-by: [id.orig_h, id.resp_h]
  timespan: 20s
  condition: {gte: 600}
sshids:
  summary: Sent {events|web request} to {id.resp_h} in {span}, up to {value} in 20 s
  examples:
    match: {repeat: 600, every: 0.01, method: GET}
    no_match: {repeat: 600, every: 0.1, method: GET}
