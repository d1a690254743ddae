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

	# For a reply that opens a connection, as in mDNS, is_orig is false whoever sent it.
	local packet = get_current_packet_header();
	local from_orig = is_orig
	    || ( packet?$ip && packet$ip$src == c$id$orig_h )
	    || ( packet?$ip6 && packet$ip6$src == c$id$orig_h );
	local sender = from_orig ? c$orig : c$resp;
	c$dns$answered_by = from_orig ? c$id$orig_h : c$id$resp_h;

	if ( sender?$l2_addr )
		c$dns$answered_by_mac = sender$l2_addr;
	}
