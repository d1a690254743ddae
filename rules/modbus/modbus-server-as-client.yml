title: Modbus server that starts to act as a client
id: bf3e8af4-59ff-49cb-9665-82796158564f
name: modbus-server-as-client
author: sshids
level: high
tags: [attack.lateral-movement, attack.t1210, attack.t0886]
falsepositives: [A controller that sends to another only on an event]
logsource: {product: sshids, service: modbus_request}
detection:
  turned: {from_server: true, role: visitor}
  condition: turned
sshids:
  summary: Is a Modbus server, but sent {events|request} of its own to {list:id.resp_h}
  examples:
    match:
      - - &polling {table: modbus, repeat: 60, id.resp_p: 502, func_code: 3, address: 0, replied: true}
        - &own {<<: *polling, at: 40, repeat: 2, id.orig_h: 10.0.0.2, id.resp_h: 10.0.0.3}
    no_match: [[*polling, {<<: *own, at: 0, repeat: 60}]]
