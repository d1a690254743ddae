##! Adds to modbus.log what each message reads or writes.

@load base/protocols/modbus

module SSHIDS_Modbus;

redef record Modbus::Info += {
	## For diagnostics and encapsulated transports.
	subfunction: count &log &optional;
	## The first coil or register.
	address: count &log &optional;
	## How many.
	quantity: count &log &optional;
	## The values written or read.
	values: vector of count &log &optional;
};

# A function's own event comes before the one in which Zeek starts the row.
function row_of(c: connection): Modbus::Info
	{
	if ( ! c?$modbus )
		c$modbus = Modbus::Info($ts=network_time(), $uid=c$uid, $id=c$id);

	return c$modbus;
	}

function note_range(c: connection, address: count, quantity: count)
	{
	local row = row_of(c);
	row$address = address;
	row$quantity = quantity;
	}

function note_values(c: connection, values: vector of count)
	{
	local row = row_of(c);
	row$values = values;
	}

function note_write(c: connection, address: count, values: vector of count)
	{
	note_range(c, address, |values|);
	note_values(c, values);
	}

function note_subfunction(c: connection, subfunction: count)
	{
	local row = row_of(c);
	row$subfunction = subfunction;
	}

function as_counts(coils: ModbusCoils): vector of count
	{
	local values: vector of count;

	for ( _, coil in coils )
		values += coil ? 1 : 0;

	return values;
	}

# Zeek uses one record for all the messages of a connection.
event modbus_message(c: connection, headers: ModbusHeaders, is_orig: bool)
    &priority=-10
	{
	delete c$modbus$subfunction;
	delete c$modbus$address;
	delete c$modbus$quantity;
	delete c$modbus$values;
	}

event modbus_read_coils_request(c: connection, headers: ModbusHeaders,
    start_address: count, quantity: count)
	{
	note_range(c, start_address, quantity);
	}

event modbus_read_coils_response(c: connection, headers: ModbusHeaders,
    coils: ModbusCoils)
	{
	note_values(c, as_counts(coils));
	}

event modbus_read_discrete_inputs_request(c: connection, headers: ModbusHeaders,
    start_address: count, quantity: count)
	{
	note_range(c, start_address, quantity);
	}

event modbus_read_discrete_inputs_response(c: connection,
    headers: ModbusHeaders, coils: ModbusCoils)
	{
	note_values(c, as_counts(coils));
	}

event modbus_read_holding_registers_request(c: connection,
    headers: ModbusHeaders, start_address: count, quantity: count)
	{
	note_range(c, start_address, quantity);
	}

event modbus_read_holding_registers_response(c: connection,
    headers: ModbusHeaders, registers: ModbusRegisters)
	{
	note_values(c, registers);
	}

event modbus_read_input_registers_request(c: connection, headers: ModbusHeaders,
    start_address: count, quantity: count)
	{
	note_range(c, start_address, quantity);
	}

event modbus_read_input_registers_response(c: connection,
    headers: ModbusHeaders, registers: ModbusRegisters)
	{
	note_values(c, registers);
	}

event modbus_write_single_coil_request(c: connection, headers: ModbusHeaders,
    address: count, value: bool)
	{
	note_write(c, address, vector(value ? 1 : 0));
	}

event modbus_write_single_register_request(c: connection,
    headers: ModbusHeaders, address: count, value: count)
	{
	note_write(c, address, vector(value));
	}

event modbus_write_multiple_coils_request(c: connection, headers: ModbusHeaders,
    start_address: count, coils: ModbusCoils)
	{
	note_write(c, start_address, as_counts(coils));
	}

event modbus_write_multiple_registers_request(c: connection,
    headers: ModbusHeaders, start_address: count, registers: ModbusRegisters)
	{
	note_write(c, start_address, registers);
	}

event modbus_mask_write_register_request(c: connection, headers: ModbusHeaders,
    address: count, and_mask: count, or_mask: count)
	{
	note_range(c, address, 1);
	note_values(c, vector(and_mask, or_mask));
	}

event modbus_read_write_multiple_registers_request(c: connection,
    headers: ModbusHeaders, read_start_address: count, read_quantity: count,
    write_start_address: count, write_registers: ModbusRegisters)
	{
	note_write(c, write_start_address, write_registers);
	}

event modbus_diagnostics_request(c: connection, headers: ModbusHeaders,
    subfunction: count, data: string)
	{
	note_subfunction(c, subfunction);
	}

event modbus_encap_interface_transport_request(c: connection,
    headers: ModbusHeaders, mei_type: count, data: string)
	{
	note_subfunction(c, mei_type);
	}
