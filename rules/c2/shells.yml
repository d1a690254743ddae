title: Reverse shell
id: cf4d097a-f9d8-47f3-81e8-53c5f9caedba
name: reverse-shell
author: sshids
level: critical
tags: [attack.execution, attack.t1059, attack.command-and-control, attack.t1095]
falsepositives: [A serial console that is relayed over TCP]
logsource: {product: sshids, service: dialogue}
detection:
  shell_speaks:
    orig_text|contains: ['uid=', 'microsoft windows', 'windows powershell', ':\', 'job control', 'access tty', 'set terminal', '$ ', '# ', 'rwx', 'gnu/linux', 'root:']
    orig_text|re:
      - 'uid=\d+\([\w-]+\) gid=\d+'
      - '^(Microsoft Windows (XP |2000 )?\[Vers|Windows PowerShell)'
      - '(^|\\x0a)(PS )?[A-Z]:\\[^<>|"]{0,120}>'
      - '\w@[\w.-]+(\\x1b\[[\d;]*m)+:\S{0,120}[$#] '
      - 'sh: (\d+: )?(no job control|can.t access tty|cannot set terminal)|^[$#] .*\\x0a[$#] $'
      - '(^|\\x0a|\\x07)([\w-]+@[\w.-]+:[~/][^ ]*|\[[\w-]+@[\w.-]+ [^ ]+\]|(ba)?sh-\d\.\d+)[$#] '
      - '(^|\\x0a)(total \d+(\\x0d)?\\x0ad[rwx-]{9}|root:[x*]:0:0:|Linux [\w.-]+ \d\.\d+\.\d+\S* #\d)'
  orders:
    orig_text|exists: true
    resp_text|contains: [whoami, 'id\x0', 'pwd\x0', uname, ipconfig, ifconfig, systeminfo, 'net ', 'cat /', 'cd /', 'ls\x0',
                         'ls -', 'ls /', 'ls ~', sudo, pty., 'wget ', 'curl ', 'chmod ', 'ps aux', 'ps -ef']
    resp_text|re:
      - '(^|\\x0a)(whoami|id|pwd|uname -\w+|i[fp]config( /all)?|systeminfo|net user|cat /\S+|cd /\S*|ls( -\w+)?( [/~]\S*)?|sudo -l)(\\x0d)?\\x0a'
      - 'import pty; ?pty\.spawn\(|(^|\\x0a)((wget|curl) (-\w+ )*https?://|chmod (\+x|7\d\d) |ps (aux|-ef)|net localgroup)'
  monitoring: {id.resp_p: [514, 601, 1514, 5044, 9100, 10050, 10051]}
  condition: (shell_speaks or orders) and not monitoring
sshids:
  summary: Connected to {id.resp_h} port {id.resp_p} and gave it a command shell ({turns|turn})
  examples:
    match:
      - {id.resp_p: 4444, turns: 1, orig_text: 'Microsoft Windows [Version 10.0.19045]\x0d\x0aC:\Users\kim>'}
      - {id.resp_p: 443, turns: 2, resp_text: 'whoami\x0a', orig_text: 'www-data\x0a'}
      - {id.resp_p: 9001, turns: 2, resp_text: 'ls /home\x0a', orig_text: 'kim\x0a'}
      - {id.resp_p: 9001, turns: 3, resp_text: 'date\x0a', orig_text: '$ Wed May  1\x0a$ '}
    no_match: {id.resp_p: 6379, orig_text: 'GET id\x0d\x0a', resp_text: '$1\x0d\x0a7\x0d\x0a'}
---
title: Bind shell
id: 9773d87d-9757-4d34-ba5e-65e296d045ad
name: bind-shell
author: sshids
level: critical
tags: [attack.execution, attack.t1059, attack.command-and-control, attack.t1095]
falsepositives: [A debugging console on a device]
logsource: {product: sshids, service: dialogue}
detection:
  shell_speaks:
    resp_text|contains: ['uid=', 'microsoft windows', 'windows powershell', ':\', 'job control', 'access tty', 'set terminal', '$ ', '# ', 'rwx', 'gnu/linux', 'root:']
    resp_text|re:
      - 'uid=\d+\([\w-]+\) gid=\d+'
      - '^(Microsoft Windows (XP |2000 )?\[Vers|Windows PowerShell)'
      - '(^|\\x0a)(PS )?[A-Z]:\\[^<>|"]{0,120}>'
      - '\w@[\w.-]+(\\x1b\[[\d;]*m)+:\S{0,120}[$#] '
      - 'sh: (\d+: )?(no job control|can.t access tty|cannot set terminal)|^[$#] .*\\x0a[$#] $'
      - '(^|\\x0a|\\x07)([\w-]+@[\w.-]+:[~/][^ ]*|\[[\w-]+@[\w.-]+ [^ ]+\]|(ba)?sh-\d\.\d+)[$#] '
      - '(^|\\x0a)(total \d+(\\x0d)?\\x0ad[rwx-]{9}|root:[x*]:0:0:|Linux [\w.-]+ \d\.\d+\.\d+\S* #\d)'
  orders:
    resp_text|exists: true
    orig_text|contains: [whoami, 'id\x0', 'pwd\x0', uname, ipconfig, ifconfig, systeminfo, 'net ', 'cat /', 'cd /', 'ls\x0',
                         'ls -', 'ls /', 'ls ~', sudo, pty., 'wget ', 'curl ', 'chmod ', 'ps aux', 'ps -ef']
    orig_text|re:
      - '(^|\\x0a)(whoami|id|pwd|uname -\w+|i[fp]config( /all)?|systeminfo|net user|cat /\S+|cd /\S*|ls( -\w+)?( [/~]\S*)?|sudo -l)(\\x0d)?\\x0a'
      - 'import pty; ?pty\.spawn\(|(^|\\x0a)((wget|curl) (-\w+ )*https?://|chmod (\+x|7\d\d) |ps (aux|-ef)|net localgroup)'
  remote_login: [{id.resp_p: [23, 512, 513, 514, 5555, 6556, 10050]}, {resp_text|contains: ['login:', 'password:']}]
  condition: (shell_speaks or orders) and not remote_login
sshids:
  actor: id.resp_h
  target: none
  summary: Served a command shell on port {id.resp_p} to {id.orig_h}, with no login
  examples:
    match: {id.resp_p: 6200, turns: 2, orig_text: 'id\x0a', resp_text: 'uid=0(root) gid=0(root)\x0a'}
    no_match: {id.resp_p: 513, orig_text: 'id\x0a', resp_text: 'uid=0(root) gid=0(root)\x0a'}
---
title: Use of a bind shell
id: c8a897f5-43b3-400f-b3b9-880a1c2156f4
name: bind-shell-client
author: sshids
level: high
tags: [attack.execution, attack.t1059]
falsepositives: [A debugging console on a device]
correlation:
  type: event_count
  rules: [bind-shell]
  generate: true
  group-by: [id.orig_h]
  timespan: 1h
  condition: {gte: 1}
sshids:
  behaviour: bind-shell
  summary: Used a command shell on {id.resp_h} port {id.resp_p}, with no login
  examples:
    match: {id.resp_p: 1524, resp_text: 'root@files:/# '}
    no_match: {id.resp_p: 23, resp_text: 'root@files:/# '}
---
title: Client that takes orders from its server
id: 36185f18-4e36-47d1-bf27-fe7f14f099c9
name: reversed-roles
author: sshids
description: >-
  An encrypted reverse shell cannot be read, but its server speaks after each silence and its client answers: with more
  than it was sent, or after the server began by pushing a payload.
level: high
tags: [attack.command-and-control, attack.t1095, attack.t1571]
falsepositives: [A device that dials out to be polled]
logsource: {product: sshids, service: channel}
detection:
  led: {server_turns|gte: 2, server_turn_share|gte: 0.6, orig_bytes|gte: 200}
  unusual: {usual_port: false, unusual_peers|lte: 5}
  opaque: [{unrecognised: true}, {nameless_tls: true, alpn: false}]
  answers: {server_turns|gte: 4, upload_share|gte: 0.7}
  staged: {server_first: true, resp_bytes|gte: 30000, resp_bytes|lte: 5000000, connections|lte: 5}
  on_open_port: {id.resp_p: [53, 80, 443, 8080, 8443], unrecognised: true}  # where a client would speak first
  condition: led and (unusual and opaque and (answers or staged) or on_open_port and staged)
sshids:
  behaviour: reverse-shell
  summary: Connected to {id.resp_h} port {id.resp_p}, which then led {server_turns|exchange} and got {orig_bytes|byte} back
  examples:
    match:
      - &led {server_turns: 9, server_turn_share: 1, orig_bytes: 9000, upload_share: 0.9, usual_port: false,
              unusual_peers: 1, unrecognised: true, id.resp_p: 4444}
      - &staged {<<: *led, usual_port: true, id.resp_p: 443, server_first: true, resp_bytes: 180000, connections: 1}
    no_match: [{<<: *led, upload_share: 0.1}, {<<: *staged, server_first: false}]
---
title: Host described to a server in an unknown protocol
id: daa4449b-51fb-42a3-82e2-165f4ed0a043
name: rat-check-in
author: sshids
description: A remote access tool begins by listing the machine, its user and its system, between separators.
level: high
tags: [attack.command-and-control, attack.t1095, attack.discovery, attack.t1082]
falsepositives: [An inventory or licence agent]
logsource: {product: sshids, service: dialogue}
detection:
  first: {orig_first: true, local_resp: false, id.resp_p|gte: 1024}
  system: {orig_text|re|i: '\bwin(dows)? ?(xp|vista|7|8|10|11|server)\b'}
  fields: {orig_text|re: '(\|[^|]*){5}|(<[A-Za-z|]+>[^<]*){5}'}
  document: {orig_text|contains: ['</', '{"']}
  condition: first and system and fields and not document
sshids:
  behaviour: rat
  summary: Described its system to {id.resp_h} port {id.resp_p} in an unknown protocol
  examples:
    match: {id.resp_h: 203.0.113.9, id.resp_p: 1177, orig_first: true, orig_text: 'hi|A1B2|DESK|kim|Win 10 Pro|x64|No'}
    no_match: {id.resp_h: 203.0.113.9, id.resp_p: 4000, orig_first: true, orig_text: '{"os": "Windows 10"}'}
