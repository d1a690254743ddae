##! arp.log: a row for each ARP message.

@load ./frames

module SSHIDS_ARP;

export {
	redef enum Log::ID += { LOG };

	global log_policy: Log::PolicyHook;

	type Info: record {
		ts: time &log;
		frame: count &log &optional;
		vlan: count &log &optional;
		## request or reply.
		operation: string &log;
		## The frame's source and destination.
		src_mac: string &log;
		dst_mac: string &log;
		## The link address that the message claims, and for which IP address.
		sender_mac: string &log;
		sender_ip: addr &log;
		## Whom it asks about, or answers.
		target_mac: string &log;
		target_ip: addr &log;
	};
}

event zeek_init() &priority=5
	{
	Log::create_stream(LOG, Log::Stream($columns=Info, $path="arp",
	    $policy=log_policy));
	}

function write_row(operation: string, src: string, dst: string, spa: addr,
    sha: string, tpa: addr, tha: string)
	{
	local row = Info($ts=network_time(), $operation=operation, $src_mac=src,
	    $dst_mac=dst, $sender_mac=sha, $sender_ip=spa, $target_mac=tha,
	    $target_ip=tpa);
	local link = get_current_packet_header()$l2;

	if ( link?$vlan )
		row$vlan = link$vlan;
	if ( reading_traces() )
		row$frame = SSHIDS::frame();

	Log::write(LOG, row);
	}

event arp_request(mac_src: string, mac_dst: string, SPA: addr, SHA: string,
    TPA: addr, THA: string)
	{
	write_row("request", mac_src, mac_dst, SPA, SHA, TPA, THA);
	}

event arp_reply(mac_src: string, mac_dst: string, SPA: addr, SHA: string,
    TPA: addr, THA: string)
	{
	write_row("reply", mac_src, mac_dst, SPA, SHA, TPA, THA);
	}
