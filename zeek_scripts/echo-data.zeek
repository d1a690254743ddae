##! What the data of an ICMP echo looks like, since a tunnel's is not a ping program's.

module SSHIDS_Echo;

export {
	## empty, packet (an IP packet), filler (a ping program's pattern), text or binary.
	global kind_of: function(data: string): string;
}

# Ping programs put a time, or more, in front of their pattern.
const stamp_size = 24;

# An IP packet that fills the data, perhaps behind a tunnel's small header.
function is_packet(data: string): bool
	{
	local at = 0;

	while ( at <= 32 && at + 20 <= |data| )
		{
		if ( data[at] == "\x45"
		    && bytestring_to_count(data[at + 2 : at + 4]) + at == |data| )
			return T;
		if ( data[at] == "\x60"
		    && at + 40 < |data|
		    && bytestring_to_count(data[at + 4 : at + 6]) + at + 40 == |data| )
			return T;

		++at;
		}

	return F;
	}

# Bytes that mostly count up, count down or repeat with a short period.
function is_filler(data: string): bool
	{
	local start = |data| >= 2 * stamp_size ? stamp_size : 0;
	local bytes: vector of int;
	local period = 1;

	for ( byte in data[start : start + 256] )
		bytes += bytestring_to_count(byte);

	while ( period <= 16 && period <= |bytes| / 2 )
		{
		local regular = 0;

		for ( at, value in bytes[period:] )
			if ( |value - bytes[at]| <= ( period == 1 ? 1 : 0 ) )
				++regular;

		if ( 3 * regular >= 2 * ( |bytes| - period ) )
			return T;

		++period;
		}

	return F;
	}

function kind_of(data: string): string
	{
	if ( data == "" )
		return "empty";
	if ( is_packet(data) )
		return "packet";
	if ( is_filler(data) )
		return "filler";

	# The last byte may end a C string.
	return /[^\x20-\x7e\t\r\n]/ in data[: -1] ? "binary" : "text";
	}
