"""Kernel arguments for Host.run. A NumPy array is a buffer; a NumPy scalar or bytes is a value."""

from dataclasses import dataclass

import numpy as np

_CHANNEL_ORDERS = {1: 0x10B0, 2: 0x10B2, 4: 0x10B5}  # CL_R, CL_RG, CL_RGBA
_CHANNEL_TYPES = {"uint8": 0x10D2, "int32": 0x10D9, "uint32": 0x10DC, "float32": 0x10DE}
_ADDRESSING = ("none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat")
_FILTERS = ("nearest", "linear")


@dataclass
class Local:
    size: int  # in bytes


@dataclass
class Image:
    pixels: np.ndarray  # [depth,] height, width, channels; uint8 is CL_UNORM_INT8


@dataclass
class Sampler:
    normalized: bool = False
    addressing: str = "clamp_to_edge"
    filter: str = "nearest"


def encode(argument):
    match argument:
        case np.ndarray():
            return {"kind": "buffer", "bytes": argument.tobytes().hex()}
        case np.generic():
            return {"kind": "value", "bytes": argument.tobytes().hex()}
        case bytes():
            return {"kind": "value", "bytes": argument.hex()}
        case Local(size):
            return {"kind": "local", "size": size}
        case Image(pixels):
            depth, height, width, channels = (1, *pixels.shape)[-4:]
            return {
                "kind": "image",
                "bytes": pixels.tobytes().hex(),
                "width": width,
                "height": height,
                "depth": depth,
                "order": _CHANNEL_ORDERS[channels],
                "type": _CHANNEL_TYPES[pixels.dtype.name],
            }
        case Sampler():
            return {
                "kind": "sampler",
                "normalized": int(argument.normalized),
                "addressing": 0x1130 + _ADDRESSING.index(argument.addressing),
                "filter": 0x1140 + _FILTERS.index(argument.filter),
            }
    raise TypeError(f"{argument!r} has no OpenCL type: use np.int32(), np.float32() and so on")


def decode(argument, result):
    """What a buffer or an image holds after the run; None for the other kinds."""
    if result is None:
        return None
    before = argument.pixels if isinstance(argument, Image) else argument
    return np.frombuffer(bytes.fromhex(result), before.dtype).reshape(before.shape)
