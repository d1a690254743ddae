title: Modbus write from a node that is not a master
id: e3d5ffb1-7454-496e-859e-7356e9a752f1
name: modbus-rogue-write
author: sshids
level: high
tags: [attack.impact, attack.t1565.001, attack.t0855]
falsepositives: [An engineering workstation]
logsource: {product: sshids, service: modbus_request}
detection:
  stranger: {writes: true, role: visitor}
  condition: stranger
sshids:
  summary: Wrote to {list:id.resp_h} {events|time} ({list:func}, address {list:address}), although it is not a master
  examples:
    match:
      - - &polling {table: modbus, repeat: 60, id.resp_p: 502, func_code: 3, address: 0, replied: true}
        - &write {table: modbus, at: 40, id.resp_p: 502, func_code: 6, func: WRITE_SINGLE_REGISTER, address: 2, id.orig_h: 10.0.0.66}
    no_match: [[*polling, {<<: *write, id.orig_h: 10.0.0.1}], [*polling, {<<: *write, at: 1, repeat: 30, every: 2}]]
