"""The ways into an app's own code. Each driver finds its tasks, runs them, and judges the runs."""

from equivalence.edge.drivers.commands import Commands
from equivalence.edge.drivers.doors import Doors
from equivalence.edge.drivers.driver import Driver
from equivalence.edge.drivers.scripts import Scripts
from equivalence.edge_record import DriverName

DRIVERS: dict[DriverName, Driver] = {"script": Scripts(), "command": Commands(), "door": Doors()}
