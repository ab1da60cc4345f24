"""Instructions that only .spv files have, and the edges where C differs from SPIR-V."""

import itertools

import numpy as np
import pytest

from support.host import Host
from support.sandbox import Sandbox
from support.spirv import assemble, pack_module

# As floats, the later ones are 1.5, -2.75, 5, infinity and a NaN.
EDGES = [0, 1, 7, 0x80, 0xFFFF, 0x7FFFFFFF, 0x80000001, 0xFFFFFFF9, 0xFF80017F]
EDGES += [0x3FC00000, 0xC0300000, 0x40A00000, 0x7F800000, 0x7FC00000]
A, B = np.uint32(list(itertools.product(EDGES, EDGES))).T.copy()
X, Y = A.view(np.float32), B.view(np.float32)
SIGNED_A, SIGNED_B = A.view(np.int32).astype(np.int64), B.view(np.int32).astype(np.int64)
WIDE_A, WIDE_B = A.astype(np.uint64), B.astype(np.uint64)
BYTES_A, BYTES_B = A.view(np.uint8).reshape(-1, 4), B.view(np.uint8).reshape(-1, 4)
ROWS = np.arange(A.size)

FLOATS = "%x = OpBitcast %float %a; %y = OpBitcast %float %b;"
BYTES = "%x = OpBitcast %uchar4 %a; %y = OpBitcast %uchar4 %b;"
SHORTS = "%x = OpUConvert %ushort %a; %y = OpUConvert %ushort %b;"
FROM_BOOL = "; %r = OpSelect %uint %t %c1 %c0"
FROM_BITS = "; %r = OpBitcast %uint %t"
WIDENED = "; %r = OpUConvert %uint %t"

CONSTANTS = """
%uchar8 = OpTypeVector %uchar 8
%zero_bytes = OpConstantNull %uchar4
%sum = OpSpecConstantOp %uint IAdd %c255 %c7
%shifted = OpSpecConstantOp %uint ShiftLeftLogical %sum %c3
%row = OpTypeArray %pair %c2
%left = OpConstantComposite %pair %c1 %c2
%right = OpConstantComposite %pair %c3 %c4
%table = OpConstantComposite %row %left %right
%yes = OpConstantTrue %bool
%no = OpConstantFalse %bool
%mask = OpConstantComposite %bool4 %no %yes %no %yes
%masks = OpTypeArray %bool4 %c1
%mask_table = OpConstantComposite %masks %mask
%uints = OpTypeArray %uint %c1
%global_uints = OpTypePointer CrossWorkgroup %uints
%input_ulong = OpTypePointer Input %ulong
"""


def high_part(opcode):
    return f"%t = {opcode} %pair %a %b; %r = OpCompositeExtract %uint %t 1"


def packed(lanes):
    return np.ascontiguousarray(lanes).view(np.uint32).ravel()


def with_lane_replaced():
    lanes = BYTES_A.copy()
    lanes[ROWS, B & 3] = BYTES_B[:, 0]
    return packed(lanes)


def float_comparisons():
    relations = {"Equal": X == Y, "NotEqual": (X < Y) | (X > Y), "LessThan": X < Y}
    relations |= {"GreaterThan": X > Y, "LessThanEqual": X <= Y, "GreaterThanEqual": X >= Y}
    for name, ordered in relations.items():
        for kind, expected in (("Ord", ordered), ("Unord", ordered | np.isnan(X) | np.isnan(Y))):
            yield (
                f"F{kind}{name}",
                (f"{FLOATS} %t = OpF{kind}{name} %bool %x %y {FROM_BOOL}", expected),
            )


CASES = dict(float_comparisons()) | {
    "IAddCarry": (high_part("OpIAddCarry"), (WIDE_A + WIDE_B) >> np.uint64(32)),
    "ISubBorrow": (high_part("OpISubBorrow"), A < B),
    "UMulExtended": (high_part("OpUMulExtended"), (WIDE_A * WIDE_B) >> np.uint64(32)),
    "SMulExtended": (high_part("OpSMulExtended"), (SIGNED_A * SIGNED_B) >> 32),
    "vector_carry": (
        "%x = OpBitcast %ushort2 %a; %y = OpBitcast %ushort2 %b;"
        f"%s = OpIAddCarry %ushort2_pair %x %y; %t = OpCompositeExtract %ushort2 %s 1 {FROM_BITS}",
        packed((A.view(np.uint16) + B.view(np.uint16) < A.view(np.uint16)).astype(np.uint16)),
    ),
    "SMod": ("%d = OpBitwiseOr %uint %b %c1; %r = OpSMod %uint %a %d", SIGNED_A % (SIGNED_B | 1)),
    "FMod": (
        "%s = OpShiftRightArithmetic %uint %a %c16; %d = OpShiftRightArithmetic %uint %b %c16;"
        "%e = OpBitwiseOr %uint %d %c1; %x = OpConvertSToF %float %s; %y = OpConvertSToF %float %e;"
        "%t = OpFMod %float %x %y; %r = OpConvertFToS %uint %t",
        (SIGNED_A >> 16) % (SIGNED_B >> 16 | 1),
    ),
    "a_sum_wraps": (
        f"%s = OpIAdd %uint %a %c1; %t = OpSGreaterThan %bool %s %a {FROM_BOOL}",
        A != 0x7FFFFFFF,
    ),
    "a_narrow_product_wraps": (f"{SHORTS} %t = OpIMul %ushort %x %y {WIDENED}", A * B & 0xFFFF),
    "a_narrow_shift_keeps_the_sign": (
        f"{SHORTS} %t = OpShiftRightArithmetic %ushort %x %c3 {WIDENED}",
        (A.astype(np.int16) >> 3).view(np.uint16),
    ),
    "narrow_Not": (f"{SHORTS} %t = OpNot %ushort %x {WIDENED}", ~A & 0xFFFF),
    "SNegate": ("%r = OpSNegate %uint %a", -SIGNED_A),
    "BitCount": ("%r = OpBitCount %uint %a", [int(one).bit_count() for one in A]),
    "trailing_zeros": (
        "%r = OpExtInst %uint %std ctz %a",
        [f"{int(n) | 2**32:b}"[::-1].find("1") for n in A],
    ),
    "SatConvertSToU": (f"%t = OpSatConvertSToU %uchar %a {WIDENED}", SIGNED_A.clip(0, 255)),
    "SatConvertUToS": (f"%t = OpSatConvertUToS %uchar %a {WIDENED}", A.clip(0, 127)),
    "saturated_SConvert": (
        f"OpDecorate %t SaturatedConversion; %t = OpSConvert %uchar %a {WIDENED}",
        SIGNED_A.clip(-128, 127) & 255,
    ),
    "vectors_of_bools": (
        f"{BYTES} %less = OpSLessThan %bool4 %x %y; %same = OpIEqual %bool4 %x %y;"
        "%either = OpLogicalOr %bool4 %less %same; %more = OpLogicalNot %bool4 %either;"
        f"%t = OpSelect %uchar4 %more %x %zero_bytes {FROM_BITS}",
        packed(np.where(BYTES_A.view(np.int8) > BYTES_B.view(np.int8), BYTES_A, np.uint8(0))),
    ),
    "bools_into_a_vector": (
        "%p = OpULessThan %bool %a %b; %q = OpINotEqual %bool %a %c0;"
        f"%both = OpCompositeConstruct %bool2 %p %q; %t = OpAll %bool %both {FROM_BOOL}",
        (A < B) & (A != 0),
    ),
    "a_shuffle_takes_five_lanes_of_one_vector": (
        f"{BYTES} %wide = OpVectorShuffle %uchar8 %x %y 3 2 1 0 3 5 4 0;"
        f"%t = OpVectorShuffle %uchar4 %wide %wide 4 5 14 15 {FROM_BITS}",
        packed(np.stack([BYTES_A[:, 3], BYTES_B[:, 1], BYTES_B[:, 0], BYTES_A[:, 0]], axis=1)),
    ),
    "two_vectors_grow_from_one": (
        "%x = OpUConvert %uchar %a; %y = OpUConvert %uchar %b;"
        "%one = OpCompositeInsert %uchar4 %x %zero_bytes 0;"
        "%p = OpCompositeInsert %uchar4 %y %one 1;"
        f"%q = OpCompositeInsert %uchar4 %x %one 3; %t = OpBitwiseXor %uchar4 %p %q {FROM_BITS}",
        (B & 255) << 8 | A << 24,
    ),
    "VectorExtractDynamic": (
        f"{BYTES} %i = OpBitwiseAnd %uint %b %c3;"
        f"%t = OpVectorExtractDynamic %uchar %x %i {WIDENED}",
        BYTES_A[ROWS, B & 3],
    ),
    "VectorInsertDynamic": (
        f"{BYTES} %i = OpBitwiseAnd %uint %b %c3; %n = OpUConvert %uchar %b;"
        f"%t = OpVectorInsertDynamic %uchar4 %x %n %i {FROM_BITS}",
        with_lane_replaced(),
    ),
    "an_aggregate_constant": (
        "%t = OpCompositeInsert %row %a %table 1 0; %p = OpCompositeExtract %uint %t 1 0;"
        "%q = OpCompositeExtract %uint %t 0 1; %r = OpIMul %uint %p %q",
        A * 2,
    ),
    "bools_in_an_aggregate_constant": (
        f"{BYTES} %which = OpCompositeExtract %bool4 %mask_table 0;"
        f"%t = OpSelect %uchar4 %which %x %y {FROM_BITS}",
        A & 0xFF00FF00 | B & 0x00FF00FF,
    ),
    "components_of_a_built_in": (
        "%x_at = OpAccessChain %input_ulong %ids %c0; %x = OpLoad %ulong %x_at;"
        "%y_at = OpPtrAccessChain %input_ulong %x_at %c1; %y = OpLoad %ulong %y_at;"
        f"%t = OpIAdd %ulong %x %y {WIDENED}",
        ROWS,
    ),
    "an_index_leaves_its_array": (
        "%array = OpBitcast %global_uints %second; %at = OpAccessChain %global_uint %array %id;"
        "%r = OpLoad %uint %at",
        B,
    ),
    "SpecConstantOp": ("%r = OpIAdd %uint %a %shifted", A + 262 * 8),
    "memory_as_another_type": (
        "OpStore %cell %a; %at = OpBitcast %private_float %cell; %y = OpBitcast %float %b;"
        "OpStore %at %y; %r = OpLoad %uint %cell",
        B,
    ),
    "a_pointer_leaves_its_buffer_and_returns": (
        "%back = OpSNegate %uint %c255; %out = OpPtrAccessChain %global_uint %b_at %back;"
        "%in = OpPtrAccessChain %global_uint %out %c255; %r = OpLoad %uint %in",
        B,
    ),
    "phis_swap": (
        "%count = OpBitwiseAnd %uint %b %c3; OpBranch %loop; %loop = OpLabel;"
        "%r = OpPhi %uint %a %entry %s %loop; %s = OpPhi %uint %b %entry %r %loop;"
        "%i = OpPhi %uint %c0 %entry %next %loop; %next = OpIAdd %uint %i %c1;"
        "%again = OpULessThan %bool %i %count; OpBranchConditional %again %loop %end;"
        "%end = OpLabel",
        np.where(B & 1, B, A),
    ),
    "a_loop_with_two_entries": (
        "%low = OpBitwiseAnd %uint %a %c7; %p = OpULessThan %bool %a %b;"
        "OpBranchConditional %p %one %two;"
        "%one = OpLabel; %x = OpPhi %uint %low %entry %r %two; %y = OpIAdd %uint %x %c1;"
        "OpBranch %two;"
        "%two = OpLabel; %z = OpPhi %uint %low %entry %y %one; %r = OpIAdd %uint %z %c4;"
        "%again = OpULessThan %bool %r %c31; OpBranchConditional %again %one %end; %end = OpLabel",
        31 + ((A & 7).astype(np.int64) + (A < B) + 4 - 31) % 5,
    ),
    "three_volatile_lanes_leave_the_fourth": (
        "%four = OpCompositeConstruct %uint4 %b %b %b %b; OpStore %cells %four;"
        "%at = OpBitcast %private_uint3 %cells; %three = OpCompositeConstruct %uint3 %c1 %c2 %a;"
        "OpStore %at %three Volatile|Aligned 4; %back = OpLoad %uint3 %at Volatile|Aligned 4;"
        "%all = OpLoad %uint4 %cells; %z = OpCompositeExtract %uint %back 2;"
        "%w = OpCompositeExtract %uint %all 3; %r = OpISub %uint %z %w",
        A - B,
    ),
    "a_switch_on_64_bits": (
        "%wide = OpSConvert %ulong %a; OpSwitch %wide %end 7 %one 0xFFFFFFFFFFFFFFF9 %two;"
        "%one = OpLabel; OpBranch %end; %two = OpLabel; OpBranch %end;"
        "%end = OpLabel; %r = OpPhi %uint %c0 %entry %c1 %one %c2 %two",
        (SIGNED_A == 7) + 2 * (SIGNED_A == -7),
    ),
}


@pytest.fixture(scope="module", params=["pocl3", pytest.param("intel2026", marks=pytest.mark.slow)])
def loaded(request, new_project, keys, tmp_path_factory):
    module = assemble({name: body for name, (body, _) in CASES.items()}, constants=CONSTANTS)
    product = Host(Sandbox(tmp_path_factory.mktemp("customer")), keys, request.param)
    yield product, product.open(pack_module(new_project(), module)).load(origins=["translated"])
    product.exit()


@pytest.mark.parametrize("name", CASES)
def test_an_instruction_gives_numpys_result(loaded, name):
    product, program = loaded
    result = product.run(program, name, [np.zeros_like(A), A, B], A.size, len(EDGES))[0]
    np.testing.assert_array_equal(result, np.asarray(CASES[name][1]).astype(np.uint32))
