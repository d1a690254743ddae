title: SSH client that names itself as a scanner
id: 583b35e7-ec54-4355-9a5d-55dff2bf6f60
name: ssh-scanner
author: sshids
level: medium
tags: [attack.discovery, attack.t1046]
falsepositives: [An authorised vulnerability scanner]
logsource: {product: zeek, service: ssh}
detection:
  scanner: {client|contains: [nmap, zgrab, masscan, nessus, openvas, qualys, scanner]}
  condition: scanner
sshids:
  behaviour: service-fingerprint
  summary: Greeted SSH on {list:id.resp_h} as {client}
  examples:
    match: {client: SSH-2.0-Nmap-SSH2-Hostkey}
    no_match: {client: SSH-2.0-OpenSSH_9.6}
