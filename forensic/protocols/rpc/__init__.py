"""DCE-RPC, over TCP and over SMB pipes."""
