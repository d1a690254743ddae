title: Large upload in an unknown protocol
id: ab4dc913-4207-4833-988e-d86227b5fb67
name: raw-upload
author: sshids
level: high
tags: [attack.exfiltration, attack.t1041, attack.t1048]
falsepositives: [A backup or a camera that uses a private port]
logsource: {product: sshids, service: channel}
detection:
  upload: {orig_bytes|gte: 1000000, upload_share|gte: 0.95, unrecognised: true}
  unusual: {outbound: true, usual_port: false, unusual_peers|lte: 5, also_usual: false, server_name: null}
  speed_test: {id.resp_p: [5001, 5002, 5200, 5202, 5203, 5204, 5205, 5206, 5207, 5208, 5209]}  # iperf
  condition: upload and unusual and not speed_test
sshids:
  behaviour: exfiltration
  summary: Sent {orig_bytes|byte} to {id.resp_h} port {id.resp_p} in an unknown protocol, and got {resp_bytes} back
  examples:
    match: &upload {orig_bytes: 9000000, resp_bytes: 50, upload_share: 1, unrecognised: true, outbound: true,
                    usual_port: false, unusual_peers: 1, also_usual: false, id.resp_p: 1337}
    no_match: [{<<: *upload, also_usual: true}, {<<: *upload, id.resp_p: 5001}]
---
title: Archive or large upload to a bare address
id: 5ea7a86b-22c6-418e-b650-90e7de3d7edf
name: http-upload
author: sshids
level: high
tags: [attack.exfiltration, attack.t1048.003]
falsepositives: [A messenger or backup that finds its servers without DNS]
logsource: {product: zeek, service: http}
detection:
  upload: {method: [POST, PUT], by_address: true, referrer: null, local_resp: false}
  archive: [{orig_mime_types: [application/zip, application/x-rar, application/pdf, application/msword]}, {uri_extension: [zip, rar, 7z]}]
  large: {request_body_len|gte: 5000000}
  condition: upload and (archive or large)
sshids:
  behaviour: exfiltration
  summary: Uploaded {sum:request_body_len|byte} to a bare address, first to {url}
  examples:
    match: &put {method: PUT, id.resp_h: 203.0.113.9, host: 203.0.113.9, uri: /d/all.7z, request_body_len: 80000}
    no_match: {<<: *put, host: files.example.com}
---
title: Keystrokes or passwords uploaded by FTP
id: 18912320-b842-4313-a331-d7da83221f53
name: ftp-loot
author: sshids
level: high
tags: [attack.exfiltration, attack.t1048.003, attack.collection, attack.t1056.001]
falsepositives: [A person's own file with such a name]
logsource: {product: zeek, service: ftp}
detection:
  upload: {command: [STOR, APPE, STOU]}
  loot:
    arg|re|i:
      - '(^|[/\\ _-])(key(s|logs?|logger|strokes?)|passwords|credentials|cookies|clipboard|recover(y|ies)|stealer)[ _-][^/]*\.(txt|html?|log|zip|dat)$'
      - '(^|/)(pw|kl|co|sc)_[^/]+\d{4}[^/]*\.(html|zip|jpe?g)$|\b(desktop-[a-z0-9]{7}|win-[a-z0-9]{11})[^a-z0-9]'
      - '(^|[/\\])(ntds\.dit|lsass[^/]*\.dmp|shadow|sam|id_rsa|wallet\.dat)$'
  condition: upload and loot
sshids:
  behaviour: exfiltration
  summary: Uploaded {events|file} named like stolen data to {id.resp_h} by FTP, such as {arg}
  examples:
    match: {command: STOR, arg: Keystrokes_kim_2024-05-01.html}
    no_match: {command: STOR, arg: site/cookies.html}
---
title: FTP upload to the outside
id: 660ef5d8-2193-4397-873e-abdd72262459
name: ftp-upload
author: sshids
level: low
tags: [attack.exfiltration, attack.t1048.003]
falsepositives: [Publishing a site, and cameras]
logsource: {product: zeek, service: ftp}
detection:
  upload: {command: [STOR, APPE, STOU], local_resp: false}
  condition: upload
sshids:
  behaviour: exfiltration
  summary: Uploaded {events|file} to {id.resp_h} by FTP, such as {arg}
  examples:
    match: {command: STOR, arg: a.zip, id.resp_h: 203.0.113.9}
    no_match: {command: RETR, arg: a.zip, id.resp_h: 203.0.113.9}
---
title: Keystrokes or passwords sent by mail
id: f4b4834c-2994-4a9e-acfa-f4f3b110b42c
name: smtp-loot
author: sshids
level: high
tags: [attack.exfiltration, attack.t1048.003, attack.collection, attack.t1056.001]
falsepositives: [A report that a machine mails about itself]
logsource: {product: zeek, service: smtp}
detection:
  outside: {local_resp: false}
  loot:
    subject|re|i:
      - '^(pw|kl|co|sc)_\S+/\S+'
      - '(keylog|keystroke|stealer|passwords? recover|recovered (accounts|passwords|cookies)|clipboard).*([|/\\_-]|\bpc\b)'
      - '(password|log|record)s?\b.*\b(desktop-[a-z0-9]{7}|win-[a-z0-9]{11}|\w+-pc)\b|\bpc name:'
  condition: outside and loot
sshids:
  behaviour: exfiltration
  summary: Mailed {events|report} of stolen data through {id.resp_h}, with the subject {subject}
  examples:
    match: {id.resp_h: 203.0.113.9, subject: PW_kim/DESKTOP-4F7K2QA}
    no_match: {id.resp_h: 203.0.113.9, subject: Your password expires soon}
---
title: Connection to an outside mail server
name: direct-mail
logsource: {product: zeek, service: conn}
detection:
  mail: {id.resp_p: [25, 465, 587], proto: tcp, local_resp: false}
  condition: mail
---
title: Mail to very many servers
id: 726de66a-59dd-48d8-b764-69e43c425a71
name: spam
author: sshids
level: high
tags: [attack.impact, attack.t1496]
falsepositives: [The site's own mail server]
correlation:
  type: value_count
  rules: [direct-mail]
  group-by: [id.orig_h]
  timespan: 5m
  condition: {field: id.resp_h, gte: 40}
sshids:
  behaviour: botnet
  target: none
  summary: Connected to {distinct:id.resp_h|mail server} in {span}
  examples:
    match: {repeat: 60, proto: tcp, id.resp_p: 25, id.resp_h: '203.0.113.{n}'}
    no_match: {repeat: 60, proto: tcp, id.resp_p: 587, id.resp_h: 203.0.113.9}
