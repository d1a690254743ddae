"""Radio links, where a packet is heard once for each hop, retry and monitor."""
