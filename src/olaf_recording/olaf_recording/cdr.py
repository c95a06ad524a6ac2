from olaf_ros.cdr import stamp_in as read_stamp  # noqa: F401
