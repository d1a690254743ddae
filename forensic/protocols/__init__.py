"""Messages to rows: one module a protocol."""
