title: Login after many failures
id: a3d59fec-c0cc-4b8b-807a-2f339660cf01
name: guessed-password
author: sshids
description: Its own kind of behaviour, so that it adds to the guessing that came before it.
level: high
tags: [attack.initial-access, attack.t1078, attack.t1110]
falsepositives: [A script whose password has just been corrected]
logsource: {product: sshids, service: login}
detection:
  after_guesses: {failures_before|gte: 10}
  # Windows retries one old password many times by itself.
  windows_retries: {protocol: [NTLM, Kerberos, LDAP], failures_before|lt: 30}
  condition: after_guesses and not windows_retries
sshids:
  summary: Logged in to {id.resp_h} by {protocol} after {max:failures_before|wrong guess/wrong guesses}
  examples:
    match:
      - - {table: ftp, repeat: 12, command: PASS, reply_code: 530, user: admin, password: 'guess{n}'}
        - {table: ftp, command: PASS, reply_code: 230, user: admin, password: right}
    no_match:
      - - {table: ftp, repeat: 12, command: PASS, reply_code: 530, user: admin, password: expired}
        - {table: ftp, command: PASS, reply_code: 230, user: admin, password: right}
