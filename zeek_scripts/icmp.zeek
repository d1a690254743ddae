##! icmp.log: a row for each ICMP or ICMPv6 message. An echo reply completes its request's row.

@load base/protocols/conn/removal-hooks
@load ./echo-data
@load ./frames

module SSHIDS_ICMP;

export {
	redef enum Log::ID += { LOG };

	global log_policy: Log::PolicyHook;

	## The most echo requests of one connection that wait for their replies.
	option max_waiting = 256;

	type Info: record {
		ts: time &log;
		uid: string &log;
		id: conn_id &log;
		frame: count &log &optional;
		vlan: count &log &optional;
		sender: addr &log;
		receiver: addr &log;
		## The frame's source.
		sender_mac: string &log &optional;
		## 4 or 6.
		version: count &log;
		## The log calls it ``type``, which is a keyword here.
		itype: count &log;
		code: count &log;
		type_name: string &log;
		## Bytes after the 8-byte header.
		payload_len: count &log;
		echo_id: count &log &optional;
		echo_seq: count &log &optional;
		## See :zeek:see:`SSHIDS_Echo::kind_of`.
		payload_kind: string &log &optional;
		## Whether the echo request was answered, with how many bytes, and whether with other data.
		replied: bool &log &optional;
		reply_len: count &log &optional;
		reply_differs: bool &log &optional;
		## In an error: where the offending packet was going.
		quoted_dst: addr &log &optional;
		quoted_proto: count &log &optional;
		quoted_port: count &log &optional;
		## The address of a neighbour message, or the gateway of an IPv6 redirect.
		target: addr &log &optional;
		## Seconds that an IPv6 router advertisement is good for.
		router_lifetime: count &log &optional;
		## The start of an echo's data, which is not logged.
		data: string &optional;
	};
}

redef record connection += {
	sshids_echoes: table[count, count] of Info &optional;
};

const type_names: table[count, count] of string = {
	[4, 0] = "echo-reply",
	[4, 3] = "unreachable",
	[4, 5] = "redirect",
	[4, 8] = "echo-request",
	[4, 9] = "router-advertisement",
	[4, 10] = "router-solicitation",
	[4, 11] = "time-exceeded",
	[4, 12] = "parameter-problem",
	[4, 13] = "timestamp-request",
	[4, 14] = "timestamp-reply",
	[4, 15] = "information-request",
	[4, 17] = "mask-request",
	[6, 1] = "unreachable",
	[6, 2] = "too-big",
	[6, 3] = "time-exceeded",
	[6, 4] = "parameter-problem",
	[6, 128] = "echo-request",
	[6, 129] = "echo-reply",
	[6, 130] = "listener-query",
	[6, 131] = "listener-report",
	[6, 133] = "router-solicitation",
	[6, 134] = "router-advertisement",
	[6, 135] = "neighbour-solicitation",
	[6, 136] = "neighbour-advertisement",
	[6, 137] = "redirect",
	[6, 143] = "listener-report",
	[6, 155] = "rpl",
};

# Zeek's numbers for the protocol of a quoted packet are not IP's.
const ip_protocols: table[count] of count = {
	[1] = 6,
	[2] = 17
};

event zeek_init() &priority=5
	{
	Log::create_stream(LOG, Log::Stream($columns=Info, $path="icmp",
	    $policy=log_policy));

	local filter = Log::get_filter(LOG, "default");
	filter$field_name_map = table(["itype"] = "type");
	Log::add_filter(LOG, filter);
	}

function new_row(c: connection, info: icmp_info): Info
	{
	# The originator's port is the type of what it sends.
	local is_orig = port_to_count(c$id$orig_p) == info$itype;
	local version = info$v6 ? 6 : 4;
	local name = [version, info$itype] in type_names ? type_names[version,
	    info$itype] : fmt("type-%d", info$itype);
	local row = Info($ts=network_time(), $uid=c$uid, $id=c$id,
	    $sender=is_orig ? c$id$orig_h : c$id$resp_h,
	    $receiver=is_orig ? c$id$resp_h : c$id$orig_h, $version=version,
	    $itype=info$itype, $code=info$icode, $type_name=name,
	    $payload_len=info$len);
	local link = get_current_packet_header()$l2;

	if ( link?$src )
		row$sender_mac = link$src;
	if ( link?$vlan )
		row$vlan = link$vlan;
	if ( reading_traces() )
		row$frame = SSHIDS::frame();

	return row;
	}

function new_echo(c: connection, info: icmp_info, id: count, seq: count,
    data: string): Info
	{
	local row = new_row(c, info);
	row$echo_id = id;
	row$echo_seq = seq;
	row$payload_kind = SSHIDS_Echo::kind_of(data);
	row$data = data[:128];
	return row;
	}

hook log_unanswered(c: connection)
	{
	for ( [id, seq], row in c$sshids_echoes )
		Log::write(LOG, row);

	clear_table(c$sshids_echoes);
	}

event icmp_echo_request(c: connection, info: icmp_info, id: count, seq: count,
    payload: string)
	{
	if ( ! c?$sshids_echoes )
		{
		c$sshids_echoes = table();
		Conn::register_removal_hook(c, log_unanswered);
		}

	if ( |c$sshids_echoes| >= max_waiting )
		hook log_unanswered(c);
	if ( [id, seq] in c$sshids_echoes )
		Log::write(LOG, c$sshids_echoes[id, seq]);

	local row = new_echo(c, info, id, seq, payload);
	row$replied = F;
	c$sshids_echoes[id, seq] = row;
	}

event icmp_echo_reply(c: connection, info: icmp_info, id: count, seq: count,
    payload: string)
	{
	if ( ! c?$sshids_echoes || [id, seq] !in c$sshids_echoes )
		{
		Log::write(LOG, new_echo(c, info, id, seq, payload));
		return;
		}

	local row = c$sshids_echoes[id, seq];
	row$replied = T;
	row$reply_len = info$len;
	# The start alone, since some hosts shorten their replies.
	row$reply_differs = payload[:64] != row$data[:64];
	Log::write(LOG, row);
	delete c$sshids_echoes[id, seq];
	}

function log_error(c: connection, info: icmp_info, quoted: icmp_context)
	{
	local row = new_row(c, info);

	if ( ! quoted$bad_hdr_len )
		{
		row$quoted_dst = quoted$id$resp_h;

		if ( quoted$proto in ip_protocols )
			{
			row$quoted_proto = ip_protocols[quoted$proto];
			row$quoted_port = port_to_count(quoted$id$resp_p);
			}
		else if ( quoted$proto == 3 )
			row$quoted_proto = info$v6 ? 58 : 1;
		}

	Log::write(LOG, row);
	}

function log_about(c: connection, info: icmp_info, target: addr)
	{
	local row = new_row(c, info);
	row$target = target;
	Log::write(LOG, row);
	}

event icmp_unreachable(c: connection, info: icmp_info, code: count,
    context: icmp_context)
	{
	log_error(c, info, context);
	}

event icmp_packet_too_big(c: connection, info: icmp_info, code: count,
    context: icmp_context)
	{
	log_error(c, info, context);
	}

event icmp_time_exceeded(c: connection, info: icmp_info, code: count,
    context: icmp_context)
	{
	log_error(c, info, context);
	}

event icmp_parameter_problem(c: connection, info: icmp_info, code: count,
    context: icmp_context)
	{
	log_error(c, info, context);
	}

event icmp_error_message(c: connection, info: icmp_info, code: count,
    context: icmp_context)
	{
	log_error(c, info, context);
	}

event icmp_neighbor_solicitation(c: connection, info: icmp_info, tgt: addr,
    options: icmp6_nd_options)
	{
	log_about(c, info, tgt);
	}

event icmp_neighbor_advertisement(c: connection, info: icmp_info, router: bool,
    solicited: bool, override: bool, tgt: addr, options: icmp6_nd_options)
	{
	log_about(c, info, tgt);
	}

event icmp_redirect(c: connection, info: icmp_info, tgt: addr, dest: addr,
    options: icmp6_nd_options)
	{
	log_about(c, info, tgt);
	}

event icmp_router_advertisement(c: connection, info: icmp_info,
    cur_hop_limit: count, managed: bool, other: bool, home_agent: bool,
    pref: count, proxy: bool, rsv: count, router_lifetime: interval,
    reachable_time: interval, retrans_timer: interval,
    options: icmp6_nd_options)
	{
	local row = new_row(c, info);
	row$router_lifetime = double_to_count(interval_to_double(router_lifetime));
	Log::write(LOG, row);
	}

event icmp_router_solicitation(c: connection, info: icmp_info,
    options: icmp6_nd_options)
	{
	Log::write(LOG, new_row(c, info));
	}

event icmp_sent(c: connection, info: icmp_info)
	{
	Log::write(LOG, new_row(c, info));
	}
