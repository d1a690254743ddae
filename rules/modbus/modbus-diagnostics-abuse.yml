title: Modbus diagnostics that silence or restart a device
id: e9b78ed8-0c12-4c3b-9112-908b2fadc8c1
name: modbus-diagnostics-abuse
author: sshids
level: high
tags: [attack.impact, attack.t1529, attack.t0814, attack.t0816]
falsepositives: [An engineer who repairs a serial link]
logsource: {product: zeek, service: modbus}
detection:
  # Restart communications, change the ASCII delimiter, force listen-only mode.
  disrupt: {func_code: 8, subfunction: [1, 3, 4]}
  condition: disrupt
sshids:
  summary: Told {list:id.resp_h} {events|time} to restart or fall silent (diagnostics {list:subfunction})
  examples:
    match: {func_code: 8, subfunction: 4}
    no_match: {func_code: 8, subfunction: 0}
