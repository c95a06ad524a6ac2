"""What the fork server imports once for all nodes.

Nothing here may start a thread, which a fork would leave behind: rclpy's tracer has two.
"""

import gc
from importlib import import_module

_SHARED = """
    olaf_core.character olaf_core.rotations olaf_core.signals olaf_description numpy.random
    olaf_bringup.child olaf_cli.main asyncio concurrent.futures.thread
    diagnostic_msgs.msg geometry_msgs.msg lifecycle_msgs.srv nav_msgs.msg rcl_interfaces.srv
    sensor_msgs.msg std_srvs.srv olaf_msgs.msg olaf_msgs.action
    ament_index_python lifecycle_msgs.msg rcl_interfaces.msg rosgraph_msgs.msg std_msgs.msg
    type_description_interfaces.srv olaf_ros.loopback
"""

gc.disable()
for _module in _SHARED.split():
    import_module(_module)
gc.freeze()  # a collection would write to every object, and so copy the shared pages
