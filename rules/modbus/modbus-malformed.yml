title: Modbus request that breaks the specification
name: malformed-request
logsource: {product: sshids, service: modbus_request}
detection:
  broken: {malformed: true}
  # A sloppy device breaks it in the same way at every poll, and is answered.
  sign_one_off: {times|lte: 3}
  sign_stranger: {role: visitor}
  condition: broken and 1 of sign_*
---
title: Malformed Modbus requests
id: d74e04f9-e07d-433c-a924-4de43e70b2d8
name: modbus-malformed
author: sshids
level: high
tags: [attack.impact, attack.t1499.004, attack.t0814]
falsepositives: [A conformance test, Another protocol on port 502]
correlation:
  type: event_count
  rules: [malformed-request]
  group-by: [id.orig_h, id.resp_h]
  timespan: 10m
  condition: {gte: 5}
sshids:
  summary: Sent {events|malformed Modbus request} to {id.resp_h} in {span}
  examples:
    match: {table: modbus, repeat: 5, func_code: 3, address: '{n}', malformed: true}
    no_match: {table: modbus, repeat: 50, func_code: 3, address: 0, malformed: true}
