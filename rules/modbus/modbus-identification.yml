title: Modbus device asked what it is
id: 220c9908-543d-4547-a986-5e0caa987d47
name: modbus-identification
author: sshids
level: medium
tags: [attack.discovery, attack.t1046, attack.t0888]
falsepositives: [Asset inventory, An engineering workstation]
logsource: {product: sshids, service: modbus_request}
detection:
  identify: {func_code: [17, 43], role: [visitor, unknown]}
  condition: identify
sshids:
  behaviour: modbus-recon
  summary: Asked {list:id.resp_h} for its make and model ({list:func}), although it is not a master
  examples:
    match: {table: modbus, func_code: 43, func: ENCAP_INTERFACE_TRANSPORT}
    no_match: {table: modbus, repeat: 20, func_code: [3, 17]}
