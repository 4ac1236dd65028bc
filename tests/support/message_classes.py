"""Message classes from descriptors, under Debian 12's Protobuf and under a current one."""

from google.protobuf import message_factory


def class_maker(pool):
    """A function from a descriptor in `pool` to its class."""
    return (getattr(message_factory, "GetMessageClass", None)
            or message_factory.MessageFactory(pool).GetPrototype)
