"""Protobuf's wire format, for tests that make their own binary inputs."""


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: bytes) -> bytes:
    """One that holds bytes or a message."""
    return varint(number << 3 | 2) + varint(len(value)) + value
