# For pyswarms' LOG_CFG: change nothing.
version: 1
incremental: true
