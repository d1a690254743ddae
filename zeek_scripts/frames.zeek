##! Frame numbers, which lead from a row back to its packet.

module SSHIDS;

export {
	## The number of the frame at hand, from 1. On a live interface there is none, and it is 0.
	global frame: function(): count;
}

function frame(): count
	{
	return reading_traces() ? get_net_stats()$pkts_recvd : 0;
	}
