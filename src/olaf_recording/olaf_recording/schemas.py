from olaf_ros.schemas import message_class  # noqa: F401
