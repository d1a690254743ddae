title: Modbus maintenance function from a node that is not a master
id: b9ad572b-760d-4f19-959a-de1efdcab006
name: modbus-maintenance
author: sshids
level: medium
tags: [attack.impact, attack.t1565.001, attack.t0843]
falsepositives: [An engineering workstation]
logsource: {product: sshids, service: modbus_request}
detection:
  maintenance: {func_code: [8, 40, 90, 125, 126], role: visitor}
  condition: maintenance
sshids:
  behaviour: modbus-diagnostics-abuse
  summary: Sent {list:func} to {list:id.resp_h} {events|time}, although it is not a master
  examples:
    match:
      - - &polling {table: modbus, repeat: 60, func_code: 3, address: 0}
        - {table: modbus, at: 40, func_code: 90, func: PROGRAM_UNITY, id.orig_h: 10.0.0.66}
    no_match: {<<: *polling, func_code: 90}
