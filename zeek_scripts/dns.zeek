##! Adds to dns.log who answered, which matters when the query went to many.

@load base/protocols/dns

module SSHIDS_DNS;

redef record DNS::Info += {
	## Who sent the reply.
	answered_by: addr &log &optional;
	## The link address on that side.
	answered_by_mac: string &log &optional;
};

event dns_message(c: connection, is_orig: bool, msg: dns_msg, len: count)
	{
	if ( ! msg$QR || ! c?$dns || c$dns$trans_id != msg$id )
		return;

	local sender = is_orig ? c$orig : c$resp;
	c$dns$answered_by = is_orig ? c$id$orig_h : c$id$resp_h;

	if ( sender?$l2_addr )
		c$dns$answered_by_mac = sender$l2_addr;
	}
