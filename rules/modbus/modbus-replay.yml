title: Modbus request copied from another client
name: copied-request
logsource: {product: sshids, service: modbus_request}
detection:
  copied: {copied_from|exists: true, role: visitor}
  condition: copied
---
title: Modbus replay
id: 4750a2c2-36db-4cf1-a96c-90fb8525a53c
name: modbus-replay
author: sshids
level: high
tags: [attack.impact, attack.t1565.002, attack.t0855]
falsepositives: [A standby master that continues the first one's numbering]
correlation:
  type: event_count
  rules: [copied-request]
  group-by: [id.orig_h]
  timespan: 10m
  condition: {gte: 3}
sshids:
  summary: Replayed {events|Modbus request} of {copied_from} to {list:id.resp_h}, transaction ids and all
  examples:
    match:
      - - &polling {table: modbus, repeat: 60, func_code: 3, address: 0, tid: '{n+100}'}
        - {<<: *polling, repeat: 3, id.orig_h: 10.0.0.66}
    no_match: [[*polling, {<<: *polling, repeat: 3, id.orig_h: 10.0.0.66, tid: '{n}'}]]
