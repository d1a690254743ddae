title: DNS tunnel
id: 8ec70eb8-9e79-434b-9d15-f1ba14d3777a
name: dns-tunnel
author: sshids
description: >-
  Many distinct names under one domain that lead to no connection. The longer the names, or the more their record type
  can carry, the fewer are needed.
level: high
tags: [attack.command-and-control, attack.t1071.004, attack.exfiltration, attack.t1048.003]
falsepositives: [Security products that look up files or sites over DNS]
logsource: {product: sshids, service: dns_domain}
detection:
  unused: {names|gte: 4, used_share|lt: 0.2, relayed: false}
  shape_full: {subdomain_length|gte: 90, randomness|gte: 0.15}
  shape_long: {long_names|gte: 12, randomness|gte: 0.2}
  shape_typed:
    - {data_names|gte: 10, randomness|gte: 0.25, subdomain_length|gte: 16}
    - {data_names|gte: 30, randomness|gte: 0.15}
  shape_many: {names|gte: 40, subdomain_length|gte: 24, randomness|gte: 0.3}
  shape_one_way: {names|gte: 15, subdomain_length|gte: 24, randomness|gte: 0.35, resolved_share: 0}
  shape_short: {names|gte: 150, randomness|gte: 0.25, resolved_share|gte: 0.8}  # a browser's probes get no address
  shape_hex: {names|gte: 15, subdomain_length|gte: 24, used_share: 0, example|re: '^(\w{1,4}[.-])?([2-7][0-9a-f]){10}'}  # of text
  shape_bulk: {subdomain_bytes|gte: 5000, subdomain_length|gte: 40}
  reputation:
    domain: [
      sophosxl.net, sophosxl.com, mcafee.com, trellix.com, e5.sk, eset.com, trendmicro.com, cymru.com, spamhaus.org,
      spamhaus.net, surbl.org, uribl.com, senderbase.org, mailshell.net, barracudabrts.com, sonicwall.com,
      webcfs00.com, avast.com, spameatingmonkey.net]
  hosting:  # long names by design, and the owner of a name does not get to see the queries
    domain: [
      amazonaws.com, cloudfront.net, akamaihd.net, akamaiedge.net, googlevideo.com, googlesyndication.com, gstatic.com,
      googleusercontent.com, doubleclick.net, ampproject.net, fbcdn.net, office.com, footprintdns.com]
  condition: unused and 1 of shape_* and not (reputation or hosting)
sshids:
  target: none
  summary: Put {subdomain_bytes|character} into {names|name} under {domain}, such as {example}
  examples:
    match:
      - {table: dns, repeat: 40, query: '{hex48}.t.example.com', qtype: 1}
      - {table: dns, repeat: 16, query: '726f6f743a783a303a303a72{hex4}.example.com', qtype: 1}
      - {table: dns, repeat: 40, query: '{hex12}.example.co.uk', qtype: 10}
    no_match:
      - {table: dns, repeat: 200, query: 'img{n}.static.example.com', qtype: 1}
      - {table: dns, repeat: 200, query: '{n}.2.0.192.list.example.org', qtype: 16}
---
title: Command in a TXT record
id: 083fd722-ad11-43e8-8892-5df7ec04e19b
name: txt-command
author: sshids
level: high
tags: [attack.command-and-control, attack.t1071.004]
falsepositives: [A record that documents how to install something]
logsource: {product: sshids, service: dns_text}
detection:
  command:
    text|contains: [powershell, cmd, iex, invoke-, new-object, /bin/, curl, wget, base64, whoami, config, systeminfo, uname,
                    'net user', 'cat /', 'ls -', 'dir ', tasklist, netstat]
    text|re|i:
      - '\bpowershell(\.exe)? +[-/(]|\bcmd(\.exe)? /[ck] |\b(iex|invoke-expression) ?[($]|new-object +[\w.]*net\.'
      - '/bin/(ba)?sh\b|\b(curl|wget) [^|;]*[|;] ?(ba)?sh\b|frombase64string|^(whoami|ipconfig|systeminfo|uname -a|net user)\b'
      - '^(cat /|ls -[al]|dir [a-z]:|(ifconfig|tasklist|netstat -\w+)$)'
  bare_command: {text: [id, pwd, hostname]}
  encoded_command: {text|base64offset|contains: [whoami, ipconfig, systeminfo, 'net user', 'uname -a', powershell, cmd.exe, /bin/bash]}
  encoded_program: {text|startswith|cased: [TVqQAAMAAAAEAAAA, f0VMRgIBAQ, f0VMRgEBAQ]}
  condition: command or bare_command or 1 of encoded_*
sshids:
  behaviour: dns-c2
  target: none
  summary: Got a command or program from the TXT record of {query}, beginning {text}
  examples:
    match:
      - {table: dns, query: a.example.com, qtype: 16, answers: ['TXT 26 powershell -enc SQBFAFgA']}
      - {table: dns, query: a.example.com, qtype: 16, answers: ['TXT 15 cat /etc/passwd']}
      - {table: dns, query: a.example.com, qtype: 16, answers: ['TXT 8 d2hvYW1p']}
    no_match: {table: dns, query: example.com, qtype: 16, answers: ['TXT 11 v=spf1 -all']}
---
title: TXT record of encoded data
name: encoded-txt
logsource: {product: sshids, service: dns_text}
detection:
  encoded: {text|re: '^[A-Za-z0-9+/_-]{100,}={0,2}$'}
  mail_or_reputation: {query|contains: [_domainkey, sophosxl., .e5.sk, mcafee.com]}
  condition: encoded and not mail_or_reputation
---
title: Payload fetched through TXT records
id: 02be9de1-99c6-4d33-8a09-5f4c6b6026f3
name: txt-payload
author: sshids
level: high
tags: [attack.command-and-control, attack.t1071.004, attack.t1105]
falsepositives: [Software that distributes keys or settings through DNS]
correlation:
  type: value_count
  rules: [encoded-txt]
  group-by: [id.orig_h]
  timespan: 10m
  condition: {field: text, gte: 8}
sshids:
  behaviour: dns-c2
  target: none
  summary: Fetched {distinct:text|TXT record} of encoded data in {span}, first from {query}
  examples:
    match: {repeat: 10, query: '{n}.example.com', text: '{hex60}{hex60}'}
    no_match: {repeat: 10, query: 's{n}._domainkey.example.com', text: '{hex60}{hex60}'}
---
title: Public domain that does not exist
name: missing-domain
logsource: {product: sshids, service: dns_domain}
detection:
  missing: {nonexistent: true, relayed: false, subdomain_length|lte: 3}
  condition: missing
---
title: Many domains that do not exist
id: 3b076fa1-8169-499f-a2e2-492578eb45d3
name: dga
author: sshids
level: high
tags: [attack.command-and-control, attack.t1568.002]
falsepositives: [A mail server or crawler with a stale list]
correlation:
  type: value_count
  rules: [missing-domain]
  group-by: [id.orig_h]
  timespan: 10m
  condition: {field: domain, gte: 20}
sshids:
  target: none
  summary: Asked for {distinct:domain|domain} that do not exist in {span}, such as {list:domain}
  examples:
    match: {table: dns, repeat: 30, query: 'tablewindow{n}.net', qtype: 1, rcode: 3}
    no_match: {table: dns, repeat: 30, query: '{hex10}.lan', qtype: 1, rcode: 3}
---
title: Random domain that led nowhere
name: random-domain
logsource: {product: sshids, service: dns_domain}
detection:
  random: {domain_randomness|gte: 0.4, relayed: false, subdomain_length: 0}
  unused: [{used_share: 0}, {domain_randomness|gte: 0.55}]
  condition: random and unused
---
title: Many random domains
id: 74b55141-88aa-4626-bc22-13d68ef8d955
name: random-domains
author: sshids
level: high
tags: [attack.command-and-control, attack.t1568.002]
falsepositives: [A page of links to sites with abbreviated or transliterated names]
correlation:
  type: value_count
  rules: [random-domain]
  group-by: [id.orig_h]
  timespan: 30m
  condition: {field: domain, gte: 8}
sshids:
  behaviour: dga
  target: none
  summary: Asked for {distinct:domain|random-looking domain} in {span}, such as {list:domain}
  examples:
    match: {table: dns, repeat: 12, query: 'xq{hex10}zk.com', qtype: 1}
    no_match: {table: dns, repeat: 12, query: 'gardencentre{n}.com', qtype: 1}
---
title: Public domains only
description: Leaves out the random names that browsers try under a network's own suffix.
logsource: {product: sshids, service: dns_domain}
filter:
  rules: [missing-domain, random-domain]
  public:
    domain|re: '^[^.]{5,}\.([a-z]{2,3}\.)?([a-z]{2}|com|net|org|info|biz|name|pro|top|xyz|club|site|online|space|pw|click|link|work|shop|icu|live|bazar|bit|onion)$'
  condition: public
