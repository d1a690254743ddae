title: Malware-like HTTP check-in
id: 983a1112-aa30-4ba2-84df-d6877d4c9ccf
name: http-check-in
author: sshids
description: A POST that no page led to, with at least two more marks of a hand-made client or a throwaway server.
level: high
tags: [attack.command-and-control, attack.t1071.001]
falsepositives: [An application that reports to its vendor by address, or under a browser's name]
logsource: {product: zeek, service: http}
detection:
  post: {method: POST, request_body_len|gt: 0}
  unprompted: [{referrer: null}, {poses_as_browser: true, by_address: true}]  # a false browser's Referer is false too
  outside: {local_resp: false}
  posing: {poses_as_browser: true}
  to_address: {by_address: true}
  cheap_name: {host|endswith: [.top, .xyz, .tk, .ml, .ga, .cf, .gq, .pw, .su, .icu, .cyou, .duckdns.org, .ddns.net]}
  script: {uri_extension: php}
  antique: {user_agent|startswith: [Mozilla/3, Mozilla/4]}
  opaque: {opaque_body: true}
  certificate_status: {content_type|contains: ocsp}
  phone_app: {user_agent|contains: [Dalvik/, okhttp/, CFNetwork/]}
  condition: >-
    post and unprompted and not (certificate_status or phone_app) and (posing and script and opaque or outside and (
    (to_address or cheap_name) and script or cheap_name and posing
    or posing and (to_address or script) and (antique or opaque)))
sshids:
  behaviour: c2-http
  summary: Posted {sum:request_body_len|byte} in {events|request} that no page led to, first to {url} as {user_agent}
  examples:
    match:
      - &gate {method: POST, id.resp_h: 203.0.113.9, host: 203.0.113.9, uri: /a/gate.php, request_body_len: 200,
               user_agent: Mozilla/4.0 (compatible), client_header_names: [HOST, USER-AGENT]}
      - {<<: *gate, uri: /a/b/, referrer: 203.0.113.9/a/b/}
    no_match:
      - {<<: *gate, referrer: 'http://203.0.113.9/form.html', client_header_names: [HOST, ACCEPT-LANGUAGE]}
      - {<<: *gate, user_agent: Dalvik/2.1.0 (Linux; U; Android 9)}
      - {<<: *gate, host: api.example.com, user_agent: Scale/1.2}
---
title: Machine's details or passwords sent to a web script
id: 9ba15b48-4e9a-4ca8-89bb-7cd8c2e75a24
name: http-loot
author: sshids
level: high
tags: [attack.exfiltration, attack.t1041, attack.discovery, attack.t1082]
falsepositives: [A licence check or crash report in clear text]
logsource: {product: zeek, service: http}
detection:
  unprompted: {referrer: null, local_resp: false}
  hand_made: [{by_address: true}, {uri_extension: php}]
  survey_uri:
    decoded_uri|contains: &hints [desktop-, laptop-, win-, -pc, hwid, botid, bot_id]
    decoded_uri|re: &survey '(\b|_)((DESKTOP|LAPTOP)-[A-Z0-9]{7}|WIN-[A-Z0-9]{11}|[A-Za-z0-9]{3,}-PC)(\b|_)|[?&"](hwid|bot_?id)[="]'
  survey_body: {decoded_body|contains: *hints, decoded_body|re: *survey}
  stolen_file:
    decoded_body|contains: filename=
    decoded_body|re|i: 'filename="[^"]*(passwords?|cookies|autofill|wallet|keylog|system_?info)[^"]*\.(txt|zip|dat|log)"'
  condition: unprompted and (hand_made and 1 of survey_* or stolen_file)
sshids:
  behaviour: c2-http
  summary: Sent the machine's identity or stored secrets in {events|request}, first to {url}
  examples:
    match: {id.resp_h: 203.0.113.9, host: shop.example.com, uri: '/w.php?info=DESKTOP-4F7K2QA-kim'}
    no_match: {id.resp_h: 203.0.113.9, host: shop.example.com, uri: '/list.php?kind=desktop-computers'}
---
title: Program fetched from a bare address or in disguise
id: 4d5086bc-ea13-4e5d-84de-53d4e0106771
name: payload-download
author: sshids
level: high
tags: [attack.command-and-control, attack.t1105]
falsepositives: [Firmware or an installer from a mirror that has no name]
logsource: {product: zeek, service: http}
detection:
  outside: {local_resp: false}
  program: {resp_mime_types: [application/x-dosexec, application/x-executable, text/x-shellscript]}
  from_nowhere:
    - by_address: true
    - host|endswith: [.top, .xyz, .tk, .ml, .ga, .cf, .gq, .pw, .su, .icu, .cyou, .duckdns.org, .ddns.net]
  disguised: [{resp_content_type|startswith: image/}, {uri_extension: [jpg, jpeg, png, gif, ico, css, pdf]}]
  update_cache: {user_agent|startswith: [Microsoft-Delivery-Optimization, Windows-Update-Agent, Microsoft BITS]}
  script_host: {by_address: true, user_agent|contains: [PowerShell, CertUtil, Microsoft-CryptoAPI]}
  condition: program and (script_host or disguised or outside and from_nowhere and not update_cache)
sshids:
  behaviour: malware-download
  summary: Fetched {events|program} from a throwaway server or in disguise, first {url}
  examples:
    match: &program {id.resp_h: 203.0.113.9, host: 203.0.113.9, uri: /bins/arm7, resp_mime_types: [application/x-executable]}
    no_match: {<<: *program, host: firmware.example.com}
---
title: Script host or false browser calling a bare address
id: c14309b8-cfdf-4e02-85c3-968abab41d4a
name: odd-http-client
author: sshids
level: medium
tags: [attack.command-and-control, attack.t1071.001]
falsepositives: [Administrators' scripts, and applications that find their servers without DNS]
logsource: {product: zeek, service: http}
detection:
  to_address: {by_address: true, referrer: null, local_resp: false}
  client: [{poses_as_browser: true}, {user_agent|contains: [PowerShell, CertUtil, WinHttpRequest, AutoIt]}]
  condition: to_address and client
sshids:
  behaviour: c2-http
  summary: Sent {events|request} to the bare address {id.resp_h} as {user_agent}
  examples:
    match: {id.resp_h: 203.0.113.9, host: 203.0.113.9, uri: /a.ps1, user_agent: WindowsPowerShell/5.1}
    no_match: {id.resp_h: 203.0.113.9, host: 203.0.113.9, uri: /range/0-99, user_agent: player/2}
