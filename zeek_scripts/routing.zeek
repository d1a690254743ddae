##! routing.log: a row for each AODV (RFC 3561) or OLSR (RFC 3626) message over IPv4.

@load ./frames

module SSHIDS_Routing;

export {
	redef enum Log::ID += { LOG };

	global log_policy: Log::PolicyHook;

	type Info: record {
		ts: time &log;
		frame: count &log &optional;
		vlan: count &log &optional;
		## The frame's source and destination.
		src_mac: string &log &optional;
		dst_mac: string &log &optional;
		## The packet's source and destination.
		sender: addr &log;
		receiver: addr &log;
		## aodv or olsr.
		protocol: string &log;
		## hello, request, reply, error, update and so on.
		kind: string &log &optional;
		## The node that the message began at, or that an AODV reply is for.
		origin: addr &log &optional;
		## What the route leads to.
		target: addr &log &optional;
		## The message's number at its origin.
		serial: count &log &optional;
		## How fresh the route is said to be.
		sequence: count &log &optional;
		## The origin's own sequence number, in an AODV request.
		origin_sequence: count &log &optional;
		hops: count &log &optional;
		## Seconds for which it holds.
		lifetime: double &log &optional;
		## Neighbours, unreachable nodes or other interfaces that it names.
		listed: vector of addr &log &optional;
		## The message claims more bytes than the packet holds.
		is_cut: bool &log &optional;
	};
}

const aodv_port = 654/udp;
const olsr_port = 698/udp;
const unknown_sequence = 0x08;
const lost_link = 3;

# 201 and 202 are olsrd's messages with link qualities.
const olsr_kinds: table[count] of string = {
	[1] = "hello",
	[2] = "update",
	[3] = "interfaces",
	[4] = "networks",
	[201] = "hello",
	[202] = "update"
} &default="other";

redef udp_content_ports += {
	aodv_port,
	olsr_port
};
redef udp_content_delivery_ports_orig += {
	[aodv_port] = T,
	[olsr_port] = T
};
redef udp_content_delivery_ports_resp += {
	[aodv_port] = T,
	[olsr_port] = T
};

event zeek_init() &priority=5
	{
	Log::create_stream(LOG, Log::Stream($columns=Info, $path="routing",
	    $policy=log_policy));
	}

function number(data: string, at: count, size: count): count
	{
	return bytestring_to_count(data[at : at + size]);
	}

function address(data: string, at: count): addr
	{
	return raw_bytes_to_v4_addr(data[at : at + 4]);
	}

function list_addresses(row: Info, data: string, step: count)
	{
	local at = 0;

	if ( ! row?$listed )
		row$listed = vector();

	while ( at + 4 <= |data| )
		{
		row$listed += address(data, at);
		at += step;
		}
	}

function log_aodv(row: Info, data: string)
	{
	if ( data[0] == "\x01" && |data| >= 24 )
		{
		row$kind = "request";
		row$hops = number(data, 3, 1);
		row$serial = number(data, 4, 4);
		row$target = address(data, 8);
		row$origin = address(data, 16);
		row$origin_sequence = number(data, 20, 4);

		if ( number(data, 1, 1) & unknown_sequence == 0 )
			row$sequence = number(data, 12, 4);
		}
	else if ( data[0] == "\x02" && |data| >= 20 )
		{
		row$hops = number(data, 3, 1);
		row$target = address(data, 4);
		row$sequence = number(data, 8, 4);
		row$origin = address(data, 12);
		row$lifetime = number(data, 16, 4) / 1000.0;
		row$kind = row$origin == row$target ? "hello" : "reply";
		}
	else if ( data[0] == "\x03" && |data| >= 12 )
		{
		row$kind = "error";
		list_addresses(row, data[4 : 4 + 8 * number(data, 3, 1)], 8);
		}
	else if ( data[0] == "\x04" )
		row$kind = "acknowledgement";
	else
		return;

	Log::write(LOG, row);
	}

function list_neighbours(row: Info, links: string, step: count)
	{
	row$listed = vector();

	while ( |links| >= 4 && number(links, 2, 2) >= 4 )
		{
		local size = number(links, 2, 2);

		if ( number(links, 0, 1) % 4 != lost_link )
			list_addresses(row, links[4:size], step);

		links = links[size:];
		}
	}

function log_olsr_message(row: Info, message: string)
	{
	local code = number(message, 0, 1);
	local validity = number(message, 1, 1);
	local step = code > 200 ? 8 : 4;

	row$kind = olsr_kinds[code];
	row$lifetime = ( 16 + validity / 16 ) * ( 1 << ( validity % 16 ) ) / 256.0;
	row$origin = address(message, 4);
	row$hops = number(message, 9, 1);
	row$serial = number(message, 10, 2);

	if ( row$kind == "hello" )
		list_neighbours(row, message[16:], step);
	else if ( row$kind == "interfaces" )
		list_addresses(row, message[12:], 4);
	else if ( row$kind == "update" && |message| >= 16 )
		{
		row$sequence = number(message, 12, 2);
		list_addresses(row, message[16:], step);
		}

	Log::write(LOG, row);
	}

function log_olsr(row: Info, packet: string)
	{
	if ( |packet| < 16 || number(packet, 0, 2) != |packet| )
		return;

	local rest = packet[4:];

	while ( |rest| >= 12 && number(rest, 2, 2) >= 12 )
		{
		local size = number(rest, 2, 2);
		row$is_cut = size > |rest|;
		log_olsr_message(copy(row), rest[:size]);
		rest = rest[size:];
		}
	}

event udp_contents(u: connection, is_orig: bool, contents: string)
	{
	local id = u$id;
	local is_aodv = id$resp_p == aodv_port || id$orig_p == aodv_port;

	if ( ! is_v4_addr(id$orig_h)
	    || ! ( is_aodv || id$resp_p == olsr_port || id$orig_p == olsr_port ) )
		return;

	local row = Info($ts=network_time(), $protocol=is_aodv ? "aodv" : "olsr",
	    $sender=is_orig ? id$orig_h : id$resp_h,
	    $receiver=is_orig ? id$resp_h : id$orig_h);
	local link = get_current_packet_header()$l2;

	if ( link?$src && link?$dst )
		{
		row$src_mac = link$src;
		row$dst_mac = link$dst;
		}
	else if ( u$orig?$l2_addr && u$resp?$l2_addr )
		{
		# Of a radio frame, Zeek gives only the addresses that the connection began with.
		row$src_mac = is_orig ? u$orig$l2_addr : u$resp$l2_addr;
		row$dst_mac = is_orig ? u$resp$l2_addr : u$orig$l2_addr;
		}

	if ( link?$vlan )
		row$vlan = link$vlan;
	if ( reading_traces() )
		row$frame = SSHIDS::frame();

	if ( is_aodv )
		log_aodv(row, contents);
	else
		log_olsr(row, contents);
	}
