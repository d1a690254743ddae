title: Modbus flood
id: b29f29e1-9d9e-4b5a-957f-7a657645afa1
name: modbus-flood
author: sshids
level: high
tags: [attack.impact, attack.t1499, attack.t0814]
falsepositives: [A benchmark, A simulator that polls without a pause]
logsource: {product: sshids, service: modbus_request}
detection:
  stranger: {role: [visitor, latecomer], pace|gte: 500}
  surge: {pace|gte: 500, surge|gte: 10}
  unanswered: {pace|gte: 2000, replied: false}
  writes: {pace|gte: 2000, writes: true, times|gte: 1500}
  condition: 1 of them
sshids:
  summary: Sent {events|Modbus request} to {list:id.resp_h} in {span}, up to {max:pace} in ten seconds
  examples:
    match:
      - - {table: modbus, repeat: 60, func_code: 3, address: 0, replied: true}
        - &fast {table: modbus, repeat: 600, every: 0.01, func_code: 3, address: 0, replied: true}
    no_match: {<<: *fast, repeat: 3000}
