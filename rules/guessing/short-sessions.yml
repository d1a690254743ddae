title: SSH session too small to have done anything
name: brief-ssh
logsource: {product: sshids, service: short_session}
detection:
  # Servers delay the answer to a wrong password; a script with a key is done at once.
  brief: {protocol: ssh, logins_read: false, share|gte: 0.8, orig_bytes|gte: 500, resp_bytes|lte: 6000, duration|gte: 1.5}
  condition: brief
---
title: SSH guessing, by the shape of the connections
id: e84c15b6-92d0-4a7f-b3e8-17c6f5a90d2b
name: ssh-short-sessions
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [Automation that opens a connection for each command]
correlation:
  type: event_count
  rules: [brief-ssh]
  group-by: [id.orig_h, id.resp_h]
  timespan: 3m
  condition: {gte: 10}
sshids:
  behaviour: ssh-bruteforce
  summary: Made {events|SSH connection} to {id.resp_h} in {span}, each about the size of a failed login
  examples:
    match: {table: conn, repeat: 10, proto: tcp, id.resp_p: 22, orig_bytes: 1500, resp_bytes: 2300, duration: 4}
    no_match: {table: conn, repeat: 40, proto: tcp, id.resp_p: 22, orig_bytes: 3500, resp_bytes: 4300, duration: 0.3}
---
title: Remote desktop session too small to have shown a screen
name: brief-desktop
logsource: {product: sshids, service: short_session}
detection:
  rdp: {protocol: rdp, share|gte: 0.8, orig_bytes|gte: 300, duration|lte: 30}
  condition: rdp
---
title: RDP guessing, by the shape of the connections
id: 46b9d3f1-e07a-4c85-9d12-f3a8c06e5b79
name: rdp-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A client that keeps reconnecting]
correlation:
  type: event_count
  rules: [brief-desktop]
  group-by: [id.orig_h, id.resp_h]
  timespan: 10m
  condition: {gte: 10}
sshids:
  summary: Made {events|RDP connection} to {id.resp_h} in {span} that ended before any desktop was shown
  examples:
    match: {table: conn, repeat: 10, proto: tcp, id.resp_p: 3389, orig_bytes: 1300, resp_bytes: 1700, duration: 1}
    no_match: {table: conn, repeat: 10, proto: tcp, id.resp_p: 3389, orig_bytes: 9000, resp_bytes: 900000, duration: 60}
---
title: FTP session too small to have done anything
name: brief-ftp
logsource: {product: sshids, service: short_session}
detection:
  unread: {protocol: ftp, logins_read: false, share|gte: 0.8}
  brief: {orig_bytes|gte: 15, orig_bytes|lte: 200, resp_bytes|lte: 800, duration|gte: 1}
  condition: unread and brief
---
title: FTP guessing, by the shape of the connections
id: ef92c184-0e26-4ef0-b081-f4e0d891061c
name: ftp-short-sessions
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A script that logs in every few seconds]
correlation:
  type: event_count
  rules: [brief-ftp]
  group-by: [id.orig_h, id.resp_h]
  timespan: 3m
  condition: {gte: 12}
sshids:
  behaviour: ftp-bruteforce
  summary: Made {events|FTP connection} to {id.resp_h} in {span}, each about the size of a failed login
  examples:
    match: &ftp {table: conn, repeat: 12, proto: tcp, id.resp_p: 21, orig_bytes: 70, resp_bytes: 160, duration: 4}
    no_match: {<<: *ftp, every: 60}
---
title: Telnet session too small to have done anything
name: brief-telnet
logsource: {product: sshids, service: short_session}
detection:
  unread: {protocol: telnet, logins_read: false, share|gte: 0.8}
  brief: {orig_bytes|gte: 10, orig_bytes|lte: 300, resp_bytes|lte: 2000, duration|gte: 1}
  condition: unread and brief
---
title: Telnet guessing, by the shape of the connections
id: a63b420c-41ec-4264-a349-a1d8b3b1ae90
name: telnet-short-sessions
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A script that logs in every few seconds]
correlation:
  type: event_count
  rules: [brief-telnet]
  group-by: [id.orig_h, id.resp_h]
  timespan: 3m
  condition: {gte: 12}
sshids:
  behaviour: telnet-bruteforce
  summary: Made {events|Telnet connection} to {id.resp_h} in {span}, each about the size of a failed login
  examples:
    match: &telnet {table: conn, repeat: 12, proto: tcp, id.resp_p: 23, orig_bytes: 70, resp_bytes: 160, duration: 4}
    no_match: {<<: *telnet, every: 60}
---
title: VNC session too small to have done anything
name: brief-vnc
logsource: {product: sshids, service: short_session}
detection:
  unread: {protocol: vnc, logins_read: false, share|gte: 0.8}
  brief: {orig_bytes|gte: 28, orig_bytes|lte: 40, resp_bytes|lte: 100}
  condition: unread and brief
---
title: VNC guessing, by the shape of the connections
id: bb8fe13a-dbbd-4e94-896d-7831604c1ff6
name: vnc-short-sessions
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A script that logs in every few seconds]
correlation:
  type: event_count
  rules: [brief-vnc]
  group-by: [id.orig_h, id.resp_h]
  timespan: 3m
  condition: {gte: 12}
sshids:
  behaviour: vnc-bruteforce
  summary: Made {events|VNC connection} to {id.resp_h} in {span}, each about the size of a failed login
  examples:
    match: &vnc {table: conn, repeat: 12, proto: tcp, id.resp_p: 5900, orig_bytes: 29, resp_bytes: 60, duration: 4}
    no_match: {<<: *vnc, every: 60}
---
title: Quick session too small to have done anything
name: brief-service
logsource: {product: sshids, service: short_session}
detection:
  unread: {logins_read: false, share|gte: 0.9}
  like_smb: {protocol: smb, orig_bytes|gte: 400, orig_bytes|lte: 1500, resp_bytes|lte: 1100}
  like_quick_ftp: {protocol: ftp, orig_bytes|gte: 15, orig_bytes|lte: 200, resp_bytes|lte: 800, duration|lt: 1}
  like_other: {protocol: [mail, database], orig_bytes|gte: 20, orig_bytes|lte: 400, resp_bytes|lte: 250}
  condition: unread and 1 of like_*
---
title: Rapid FTP, SMB, mail or database guessing, by the shape of the connections
id: 2fd8c671-a5e3-4b0c-86a9-c1740b3e9d5f
name: service-short-sessions
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [An application with an old password, Very frequent health checks]
correlation:
  type: event_count
  rules: [brief-service]
  group-by: [id.orig_h, id.resp_h, protocol]
  timespan: 1m
  condition: {gte: 40}
sshids:
  behaviour: password-guessing
  summary: Made {events|connection} to port {id.resp_p} of {id.resp_h} in {span}, each about the size of a failed login
  examples:
    match: {table: conn, repeat: 40, proto: tcp, id.resp_p: 445, orig_bytes: 800, resp_bytes: 700, duration: 0.1}
    no_match: {table: conn, repeat: 90, proto: tcp, id.resp_p: 3306, orig_bytes: 300, resp_bytes: 2700, duration: 0.1}
