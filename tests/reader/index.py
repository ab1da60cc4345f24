"""Rules I2 to I16."""

from .flatbuffer import decode_index
from .rules import require
from .schema import ENUMS

FORMS = ENUMS["Form"]


def read_index(data, plain_sizes):
    """`plain_sizes` has one size for each blob, the index included."""
    index = decode_index(data)
    require(len(index.payloads) == len(plain_sizes) - 1, "I2")
    for target in index.targets:
        require(target.form < len(FORMS), "I3", "UNSUPPORTED")
        if FORMS[target.form] in ("DriverBinary", "DriverObject"):
            require(target.identity is not None, "I4")

    entries = 0
    previous_name = b""
    for program in index.programs:
        require(program.name > previous_name, "I5")
        previous_name = program.name
        require(len(program.variants) <= 65_536 and len(program.constants) <= 256, "I6", "LIMIT")
        for constant in program.constants:
            require(constant.type < len(ENUMS["ConstantType"]), "I7", "UNSUPPORTED")
        require(program.library is None or len(program.texts) == 1, "I15")
        previous_options = None
        for variant in program.variants:
            require(previous_options is None or variant.options > previous_options, "I8")
            previous_options = variant.options
            entries += len(variant.entries)
            require(entries <= 200_000, "I9", "LIMIT")
            for entry in variant.entries:
                check_entry(index, program, entry, plain_sizes)
    return index


def check_entry(index, program, entry, plain_sizes):
    require(entry.target < len(index.targets), "I10")
    require(entry.settings < len(index.settings), "I10")
    require(entry.kernels < len(index.kernel_sets), "I10")
    require(1 <= entry.blob < len(plain_sizes), "I11")
    form = FORMS[index.targets[entry.target].form]
    is_open = not entry.constants and form in ("Spirv", "Ptx")
    require(is_open or len(entry.constants) == len(program.constants), "I12")
    uses = index.kernel_sets[entry.kernels].constant_uses
    require(len(uses) in (0, len(program.constants)), "I12")
    require(not entry.patches or (is_open and form == "Ptx"), "I13")
    for constant, offset in entry.patches:
        require(constant < len(program.constants), "I14")
        require(offset + 16 <= plain_sizes[entry.blob], "I14")
    require(program.library is None or form == "Spirv", "I16")
