##! Statistics in conn.log, and burst.log and icmp.log. This runs script code for every packet: load it only on a
##! quiet link, or to read a capture.

@load base/protocols/conn
@load ./frames
@load ./icmp

module SSHIDS_Packets;

export {
	redef enum Log::ID += { BURST_LOG };

	global log_policy: Log::PolicyHook;

	## How long a connection must carry no data for what follows to be a new burst.
	option silence = 500msec;

	type Burst: record {
		ts: time &log;
		uid: string &log;
		id: conn_id &log;
		frame: count &log &optional;
		## Since the burst before it began. The log calls it ``interval``, which is a keyword here.
		since: interval &log;
		## The originator broke the silence.
		is_orig: bool &log;
		## Payload bytes in its first packet.
		size: count &log;
	};
}

# Sides are kept by who spoke first, since Zeek may swap originator and responder later.
type Side: record {
	ttl: count &optional;
	data_packets: count &default=0;
	next_seq: count &optional;
};

type Tally: record {
	opener: addr;
	opener_port: count;
	sides: vector of Side;
	latest: time;
	first_frame: count;
	last_frame: count &default=0;
	first_flags: string &optional;
	packets: count &default=0;
	size_sum: double &default=0.0;
	size_squares: double &default=0.0;
	size_max: count &default=0;
	gap_sum: double &default=0.0;
	gap_squares: double &default=0.0;
	gap_max: double &default=0.0;
	latest_data: time &optional;
	burst_start: time &optional;
};

redef record connection += {
	sshids_tally: Tally &optional;
};

redef record Conn::Info += {
	first_frame: count &log &optional;
	last_frame: count &log &optional;
	## TCP flags of the first packet, from FSRPAU, or ``none``.
	first_flags: string &log &optional;
	## TTL of each side's first packet.
	orig_ttl: count &log &optional;
	resp_ttl: count &log &optional;
	## Packets with a payload.
	orig_data_pkts: count &log &optional;
	resp_data_pkts: count &log &optional;
	## IP packet sizes, both ways.
	size_mean: double &log &optional;
	size_std: double &log &optional;
	size_max: count &log &optional;
	## Seconds between packets, both ways.
	gap_mean: double &log &optional;
	gap_std: double &log &optional;
	gap_max: double &log &optional;
};

event zeek_init() &priority=5
	{
	Log::create_stream(BURST_LOG, Log::Stream($columns=Burst, $path="burst",
	    $policy=log_policy));

	local filter = Log::get_filter(BURST_LOG, "default");
	filter$field_name_map = table(["since"] = "interval");
	Log::add_filter(BURST_LOG, filter);
	}

function flag_letters(flags: count): string
	{
	local letters = "";

	for ( bit, letter in vector("F", "S", "R", "P", "A", "U") )
		if ( ( flags >> bit ) % 2 == 1 )
			letters += letter;

	return letters == "" ? "none" : letters;
	}

function ip_size(p: pkt_hdr): count
	{
	if ( p?$ip6 )
		return p$ip6$len + 40;
	if ( p$ip$len > 0 )
		return p$ip$len;

	# A segment that the network card is still to divide has no length of its own.
	local frame_size = get_current_packet_header()$l2$len;
	return frame_size > 14 ? frame_size - 14 : 0;
	}

function payload_size(p: pkt_hdr, size: count): count
	{
	if ( p?$tcp )
		return p$tcp$dl;
	if ( p?$udp )
		return p$udp$ulen > 8 ? p$udp$ulen - 8 : 0;

	local protocol = p?$ip ? p$ip$p : p$ip6$nxt;
	local headers = p?$ip ? p$ip$hl : 40;
	headers += protocol == 6 ? 20 : protocol == 1 || p?$icmp ? 8 : 0;
	return size > headers ? size - headers : 0;
	}

function note_data(c: connection, tally: Tally, is_orig: bool, size: count)
	{
	local now = network_time();

	if ( ! tally?$latest_data )
		tally$burst_start = now;
	else if ( now - tally$latest_data >= silence )
		{
		local row = Burst($ts=now, $uid=c$uid, $id=c$id,
		    $since=now - tally$burst_start, $is_orig=is_orig,
		    $size=size);

		if ( reading_traces() )
			row$frame = tally$last_frame;

		Log::write(BURST_LOG, row);
		tally$burst_start = now;
		}

	tally$latest_data = now;
	}

# Whether a segment carries data beyond what its side has sent before.
function is_news(side: Side, tcp: tcp_hdr): bool
	{
	local next_seq = ( tcp$seq + tcp$dl ) % 0x100000000;

	if ( side?$next_seq
	    && ( side$next_seq + 0x100000000 - next_seq ) % 0x100000000 < 0x80000000 )
		return F;

	side$next_seq = next_seq;
	return T;
	}

function side_of(tally: Tally, host: addr, host_port: count): Side
	{
	# Ports tell the sides apart only where a host talks to itself.
	return tally$sides[host == tally$opener && host_port == tally$opener_port ? 0 : 1];
	}

function port_of_end(c: connection, p: port): count
	{
	return c$id$orig_h == c$id$resp_h ? port_to_count(p) : 0;
	}

event new_packet(c: connection, p: pkt_hdr)
	{
	local now = network_time();
	local source = p?$ip ? p$ip$src : p$ip6$src;
	local source_port = port_of_end(c, p?$tcp ? p$tcp$sport : p?$udp ? p$udp$sport :
	    c$id$orig_p);
	local size = ip_size(p);

	if ( ! c?$sshids_tally )
		{
		c$sshids_tally = Tally($opener=source, $opener_port=source_port,
		    $sides=vector(Side(), Side()), $latest=now,
		    $first_frame=SSHIDS::frame());

		if ( p?$tcp )
			c$sshids_tally$first_flags = flag_letters(p$tcp$flags);
		}

	local tally = c$sshids_tally;
	local side = side_of(tally, source, source_port);
	local gap = interval_to_double(now - tally$latest);
	local payload = payload_size(p, size);

	++tally$packets;
	tally$latest = now;
	tally$last_frame = SSHIDS::frame();
	tally$size_sum += size;
	tally$size_squares += size * size;
	tally$gap_sum += gap;
	tally$gap_squares += gap * gap;

	if ( size > tally$size_max )
		tally$size_max = size;
	if ( gap > tally$gap_max )
		tally$gap_max = gap;
	if ( ! side?$ttl )
		side$ttl = p?$ip ? p$ip$ttl : p$ip6$hlim;

	if ( payload > 0 )
		{
		++side$data_packets;

		if ( ! p?$tcp || is_news(side, p$tcp) )
			note_data(c, tally, source == c$id$orig_h
			    && source_port == port_of_end(c, c$id$orig_p), payload);
		}
	}

function deviation(mean: double, mean_square: double): double
	{
	return mean_square > mean * mean ? sqrt(mean_square - mean * mean) : 0.0;
	}

event connection_state_remove(c: connection)
	{
	if ( ! c?$sshids_tally )
		return;

	local tally = c$sshids_tally;
	local row = c$conn;
	local orig = side_of(tally, c$id$orig_h, port_of_end(c, c$id$orig_p));
	local resp = side_of(tally, c$id$resp_h, port_of_end(c, c$id$resp_p));

	if ( reading_traces() )
		{
		row$first_frame = tally$first_frame;
		row$last_frame = tally$last_frame;
		}
	if ( tally?$first_flags )
		row$first_flags = tally$first_flags;
	if ( orig?$ttl )
		row$orig_ttl = orig$ttl;
	if ( resp?$ttl )
		row$resp_ttl = resp$ttl;

	row$orig_data_pkts = orig$data_packets;
	row$resp_data_pkts = resp$data_packets;
	row$size_mean = tally$size_sum / tally$packets;
	row$size_std = deviation(row$size_mean, tally$size_squares / tally$packets);
	row$size_max = tally$size_max;

	if ( tally$packets > 1 )
		{
		row$gap_mean = tally$gap_sum / ( tally$packets - 1 );
		row$gap_std = deviation(row$gap_mean, tally$gap_squares / ( tally$packets - 1 ));
		row$gap_max = tally$gap_max;
		}
	}
