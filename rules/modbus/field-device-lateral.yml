title: Modbus server that opens a session to another
id: 4f6ceb2b-9dfb-454a-bf59-48f87f01c42e
name: field-device-lateral
author: sshids
description: Field devices answer their master. Between themselves they speak only industrial protocols.
level: high
tags: [attack.lateral-movement, attack.t1210, attack.t0886]
falsepositives: [Redundant controllers that synchronise over a vendor's port, PCs that also serve Modbus]
logsource: {product: sshids, service: device_link}
detection:
  session: {proto: tcp}
  with_sent: {orig_bytes|gt: 0}
  with_received: {resp_bytes|gt: 0}
  industrial:
    id.resp_p: [102, 789, 1089, 1090, 1091, 1200, 1217, 1883, 1911, 1962, 2222, 2404, 2455, 4840, 5006, 5007, 8883,
                9600, 11740, 18245, 20000, 20547, 34962, 34963, 34964, 44818, 48898]
  # Devices that run Windows swap their lists of neighbours.
  browsing: {id.resp_p: 139, orig_bytes|lte: 4000, resp_bytes|lte: 4000}
  condition: session and 1 of with_* and not industrial and not browsing
sshids:
  behaviour: modbus-server-as-client
  summary: Is a Modbus server, but talked to port {list:id.resp_p} of its fellow {list:id.resp_h} ({sum:orig_bytes|byte} sent)
  examples:
    match:
      - - &polling {table: modbus, repeat: 60, id.resp_h: [10.0.0.2, 10.0.0.3], id.resp_p: 502, func_code: 3, replied: true}
        - &link {table: conn, id.orig_h: 10.0.0.3, proto: tcp, id.resp_p: 445, orig_bytes: 4000}
    no_match: [[*polling, {<<: *link, id.resp_p: 44818}], [*polling, {<<: *link, id.resp_p: 139, resp_bytes: 900}]]
