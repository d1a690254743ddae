##! Adds to modbus.log what each message reads or writes.

@load base/protocols/modbus

module SSHIDS_Modbus;

global write_row: event(row: Modbus::Info);

redef record Modbus::Info += {
	## For diagnostics and encapsulated transports.
	subfunction: count &log &optional;
	## The first coil or register.
	address: count &log &optional;
	## How many.
	quantity: count &log &optional;
	## The values written or read.
	values: vector of count &log &optional;
	## The function's own event has had its turn.
	is_complete: bool &default=F;
};

redef record connection += {
	sshids_modbus: Modbus::Info &optional;
};

# Zeek writes a row before the event that has its details. So that row is held back, and a copy written afterwards.
hook Modbus::log_policy(rec: Modbus::Info, id: Log::ID, filter: Log::Filter)
	{
	if ( ! rec$is_complete && ! rec?$exception )
		break;
	}

event write_row(row: Modbus::Info)
	{
	row$is_complete = T;
	Log::write(Modbus::LOG, row);
	}

event modbus_message(c: connection, headers: ModbusHeaders, is_orig: bool)
    &priority=-10
	{
	c$sshids_modbus = copy(c$modbus);

	if ( headers$function_code < 0x80 )
		event SSHIDS_Modbus::write_row(c$sshids_modbus);
	}

function note_range(c: connection, address: count, quantity: count)
	{
	c$sshids_modbus$address = address;
	c$sshids_modbus$quantity = quantity;
	}

function note_write(c: connection, address: count, values: vector of count)
	{
	note_range(c, address, |values|);
	c$sshids_modbus$values = values;
	}

function as_counts(coils: ModbusCoils): vector of count
	{
	local values: vector of count;

	for ( _, coil in coils )
		values += coil ? 1 : 0;

	return values;
	}

event modbus_read_coils_request(c: connection, headers: ModbusHeaders,
    start_address: count, quantity: count)
	{
	note_range(c, start_address, quantity);
	}

event modbus_read_coils_response(c: connection, headers: ModbusHeaders,
    coils: ModbusCoils)
	{
	c$sshids_modbus$values = as_counts(coils);
	}

event modbus_read_discrete_inputs_request(c: connection, headers: ModbusHeaders,
    start_address: count, quantity: count)
	{
	note_range(c, start_address, quantity);
	}

event modbus_read_discrete_inputs_response(c: connection,
    headers: ModbusHeaders, coils: ModbusCoils)
	{
	c$sshids_modbus$values = as_counts(coils);
	}

event modbus_read_holding_registers_request(c: connection,
    headers: ModbusHeaders, start_address: count, quantity: count)
	{
	note_range(c, start_address, quantity);
	}

event modbus_read_holding_registers_response(c: connection,
    headers: ModbusHeaders, registers: ModbusRegisters)
	{
	c$sshids_modbus$values = registers;
	}

event modbus_read_input_registers_request(c: connection, headers: ModbusHeaders,
    start_address: count, quantity: count)
	{
	note_range(c, start_address, quantity);
	}

event modbus_read_input_registers_response(c: connection,
    headers: ModbusHeaders, registers: ModbusRegisters)
	{
	c$sshids_modbus$values = registers;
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
	c$sshids_modbus$values = vector(and_mask, or_mask);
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
	c$sshids_modbus$subfunction = subfunction;
	}

event modbus_encap_interface_transport_request(c: connection,
    headers: ModbusHeaders, mei_type: count, data: string)
	{
	c$sshids_modbus$subfunction = mei_type;
	}
