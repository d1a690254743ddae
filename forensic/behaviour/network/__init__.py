"""Facts about scanning, logins, floods, address claims and Modbus plants."""

from forensic.behaviour.network import (
    attempts,
    barrages,
    configuration,
    logins,
    name_answers,
    neighbours,
    plant,
    probes,
    station_bursts,
)

COLUMNS = attempts.COLUMNS
TABLES = tuple(
    table
    for module in (probes, logins, barrages, station_bursts, neighbours, name_answers, configuration, plant)
    for table in module.TABLES
)
