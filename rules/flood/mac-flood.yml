title: MAC flooding
id: fa8fc9a4-3180-48fb-bb40-56476d9efe7f
name: mac-flood
author: sshids
description: Made-up source addresses fill a switch's table. Nothing in the frames names their sender.
level: high
tags: [attack.credential-access, attack.t1040, attack.t1498.001]
falsepositives: [A short capture of a very large wireless LAN]
logsource: {product: sshids, service: station_burst}
detection:
  random: {makers|gte: 200}
  countless: {stations|gte: 1000}
  condition: random or countless
sshids:
  actor: none
  target: segment
  summary: The segment was flooded from {sum:stations|link address/link addresses} in {span}, each used only once
  examples:
    match: {table: conn, repeat: 250, every: 0.01, orig_l2_addr: '{hex2}:{hex4}:00:00:01'}
    no_match: {table: conn, repeat: 250, every: 0.01, orig_l2_addr: '02:00:00:00:{hex4}'}
