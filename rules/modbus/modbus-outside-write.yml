title: Modbus write from outside the site
id: eb647147-f29a-431b-bc29-c8c306edd56f
name: modbus-outside-write
author: sshids
level: high
tags: [attack.impact, attack.t1565.001, attack.t0855]
falsepositives: [A control centre on a public address that is not named as local]
logsource: {product: sshids, service: modbus_request}
detection:
  outsider: {writes: true, role: [unknown, latecomer], inbound: true}
  condition: outsider
sshids:
  behaviour: modbus-rogue-write
  summary: Wrote to {list:id.resp_h} {events|time} from outside ({list:func}, address {list:address})
  examples:
    match: &write {table: modbus, id.orig_h: 203.0.113.9, id.resp_p: 502, func_code: 6, address: 2}
    no_match: {<<: *write, id.orig_h: 10.0.0.66}
