title: IRC bot
id: cc341b6c-4415-4204-93b7-705cdff6f230
name: irc-bot
author: sshids
level: high
tags: [attack.command-and-control, attack.t1071, attack.t1102]
falsepositives: [A channel in which people command a harmless bot with the same words]
logsource: {product: zeek, service: irc}
detection:
  machine_nick:
    command: NICK
    value|re|i:
      - '(^|[\[{|_-])(xp|w7|2k3?|vista|win(xp|7|8|10|32|64)|x86(_64)?|x64|i[36]86|mips(el)?|mpsl|arm(v?[4-7]l?)?|ppc|sh4)[\]}|]'
      - '^(n?[\[{][a-z]{2,3}[|_-][^\]}]*[\]}]|\[?[a-z]{2,3}\]?\|)[\w|]*\d{4}'
  order:
    addl|re|i:
      - '(^|[ :])[.!@](\* )?(ddos|(udp|syn|tcp|http|ack|icmp)(flood)?|std|flood|advscan|asc|scanner|download|dl|keylog|visit|sh|shell)[ .].*(\d+\.\d+\.\d+\.\d+|://|\d+ \d+)'
  condition: machine_nick or order
sshids:
  behaviour: botnet
  summary: Used IRC at {id.resp_h} port {id.resp_p} with a machine-made nickname or a bot's orders, as {nick}
  examples:
    match:
      - {id.resp_p: 6667, command: NICK, nick: '[USA|XP]48213', value: '[USA|XP]48213'}
      - {id.resp_p: 6667, command: PRIVMSG, nick: a1, value: '#x', addl: '!udp 203.0.113.9 80 60'}
    no_match: {id.resp_p: 6667, command: NICK, value: 'kim|away'}
---
title: IRC away from its ports
id: 6d3588f2-dc62-47b4-a9b0-81ed18638307
name: irc-hidden
author: sshids
level: high
tags: [attack.command-and-control, attack.t1571]
falsepositives: [An IRC bouncer, or a chat that is built on IRC]
logsource: {product: zeek, service: irc}
detection:
  joined: {command: JOIN}
  usual: [{id.resp_p|gte: 6660, id.resp_p|lte: 7002}, {id.resp_p: [194, 8000, 8001, 8002]}]
  condition: joined and not usual
sshids:
  behaviour: botnet
  summary: Joined the IRC channel {value} at {id.resp_h} on port {id.resp_p}
  examples:
    match: {id.resp_p: 443, command: JOIN, value: '#x'}
    no_match: {id.resp_p: 6667, command: JOIN, value: '#python'}
