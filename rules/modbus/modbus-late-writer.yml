title: Modbus write from a master that began late
id: f13bab4b-08db-4d9a-b8da-5d14cffd9b8e
name: modbus-late-writer
author: sshids
level: medium
tags: [attack.impact, attack.t1565.001, attack.t0855]
falsepositives: [A second operator station, A standby master taking over]
logsource: {product: sshids, service: modbus_request}
detection:
  late: {writes: true, role: latecomer}
  condition: late
sshids:
  behaviour: modbus-rogue-write
  summary: Began to poll after the other masters, and wrote to {list:id.resp_h} {events|time}
  examples:
    match:
      - - &polling {table: modbus, repeat: 100, id.resp_p: 502, func_code: 3, address: 0, replied: true}
        - &late {<<: *polling, at: 50, repeat: 40, id.orig_h: 10.0.0.66}
        - {<<: *late, at: 70, repeat: 1, func_code: 6}
    no_match: [[*polling, *late]]
