title: Modbus request that is seldom repeated
name: one-off-request
logsource: {product: sshids, service: modbus_request}
detection:
  one_off: {times|lte: 3}
  condition: one_off
---
title: Modbus function sweep
id: 8d51c7ea-b436-49f8-a02c-75e9f3b6d184
name: modbus-function-sweep
author: sshids
level: high
tags: [attack.discovery, attack.t1046, attack.t0888]
falsepositives: [A conformance test]
correlation:
  type: value_count
  rules: [one-off-request]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1h
  condition: {field: func_code, gte: 15}
sshids:
  behaviour: modbus-recon
  summary: Tried {distinct:func_code|Modbus function} on {id.resp_h} in {span}
  examples:
    match: {table: modbus, repeat: 20, func_code: '{n}'}
    no_match: {table: modbus, repeat: 8, func_code: [1, 2, 3, 4, 5, 6, 15, 16]}
---
title: Modbus request that explores
name: exploring-request
logsource: {product: sshids, service: modbus_request}
detection:
  one_off: {times|lte: 3}
  sign_refused: {exception|exists: true}
  sign_unanswered: {replied: false, repeat_share|lt: 0.5}
  sign_stranger: {role: visitor}
  condition: one_off and 1 of sign_*
---
title: Modbus unit sweep
id: f1427b90-6e8d-43ac-9f75-2b0c8a5d37e6
name: modbus-unit-sweep
author: sshids
level: high
tags: [attack.discovery, attack.t1046, attack.t0846]
falsepositives: [Commissioning of a serial gateway]
correlation:
  type: value_count
  rules: [exploring-request]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1h
  condition: {field: unit, gte: 10}
sshids:
  behaviour: modbus-recon
  summary: Tried {distinct:unit|Modbus unit id} on {id.resp_h} in {span}
  examples:
    match: {table: modbus, repeat: 12, func_code: 17, unit: '{n}', replied: false}
    no_match: {table: modbus, repeat: 120, func_code: 3, unit: '{n%12}', replied: false}
---
title: Modbus register sweep
id: 64e0a9c3-27fb-4d18-8b36-d5f17c4e02a9
name: modbus-register-sweep
author: sshids
level: high
tags: [attack.discovery, attack.t1046, attack.t0861]
falsepositives: [An engineer who maps a new device]
correlation:
  type: value_count
  rules: [exploring-request]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1h
  condition: {field: address, gte: 30}
sshids:
  behaviour: modbus-recon
  summary: Tried {distinct:address|Modbus address/Modbus addresses} on {id.resp_h} in {span} ({list:func})
  examples:
    match: {table: modbus, repeat: 30, func_code: 3, address: '{n}', exception: ILLEGAL_DATA_ADDRESS}
    no_match: {table: modbus, repeat: 300, func_code: 3, address: '{n%60}', replied: true}
---
title: Modbus request of a client that never polls
name: unrepeated-request
logsource: {product: sshids, service: modbus_request}
detection:
  answered_once: {times|lte: 2, repeat_share|lt: 0.2, role: unknown, exception: null, replied: true}
  condition: answered_once
---
title: Modbus memory walked
id: a7b3e51f-d90c-4672-93e4-0c68f2a1b5d7
name: modbus-memory-walk
author: sshids
level: high
tags: [attack.collection, attack.t1119, attack.t0861]
falsepositives: [A backup of a device, Less than one cycle of a very long poll]
correlation:
  type: value_count
  rules: [unrepeated-request]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1h
  condition: {field: address, gte: 200}
sshids:
  behaviour: modbus-recon
  summary: Went once through {distinct:address|Modbus address/Modbus addresses} of {id.resp_h} in {span} ({list:func})
  examples:
    match: {table: modbus, repeat: 200, func_code: 3, address: '{n}', replied: true}
    no_match: {table: modbus, repeat: 600, func_code: 3, address: '{n%300}', replied: true}
