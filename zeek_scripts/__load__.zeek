##! What a sensor can afford: no event for each packet, and no secret in a log.
##! ``packets``, ``fingerprints`` and ``secrets`` add more, and ``offline`` adds all.

@load policy/protocols/conn/mac-logging
@load policy/protocols/conn/vlan-logging
@load policy/protocols/http/header-names

@load ./arp
@load ./dhcp
@load ./dns
@load ./ftp
@load ./http
@load ./modbus
@load ./routing
@load ./windows
