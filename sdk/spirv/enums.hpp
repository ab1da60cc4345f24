// The numbers of the SPIR-V specification that clpack uses, under the specification's names. Runs
// of opcodes are whole, since the translator indexes tables by them.
#pragma once

#include <cstdint>

namespace clpack::sdk::spirv {

// clang-format off
enum class Op : uint32_t {
  Nop = 0, Undef = 1, Source = 3, SourceExtension = 4, Name = 5, String = 7, Line = 8,
  Extension = 10, ExtInstImport = 11, ExtInst = 12, MemoryModel = 14, EntryPoint = 15,
  ExecutionMode = 16, Capability = 17, TypeVoid = 19, TypeBool = 20, TypeInt = 21, TypeFloat = 22,
  TypeVector = 23, TypeImage = 25, TypeSampler = 26, TypeSampledImage = 27, TypeArray = 28,
  TypeStruct = 30, TypeOpaque = 31, TypePointer = 32, TypeFunction = 33, TypeEvent = 34,
  TypeDeviceEvent = 35, TypeReserveId = 36, TypeQueue = 37, TypePipe = 38, TypeForwardPointer = 39,
  ConstantTrue = 41, ConstantFalse = 42, Constant = 43, ConstantComposite = 44,
  ConstantSampler = 45, ConstantNull = 46, SpecConstantTrue = 48, SpecConstantFalse = 49,
  SpecConstant = 50, SpecConstantComposite = 51, SpecConstantOp = 52, Function = 54,
  FunctionParameter = 55, FunctionEnd = 56, FunctionCall = 57, Variable = 59, Load = 61, Store = 62,
  CopyMemory = 63, CopyMemorySized = 64, AccessChain = 65, InBoundsAccessChain = 66,
  PtrAccessChain = 67, GenericPtrMemSemantics = 69, InBoundsPtrAccessChain = 70, Decorate = 71,
  GroupDecorate = 74, VectorExtractDynamic = 77, VectorInsertDynamic = 78, VectorShuffle = 79,
  CompositeConstruct = 80, CompositeExtract = 81, CompositeInsert = 82, CopyObject = 83,
  SampledImage = 86, ImageSampleExplicitLod = 88, ImageFetch = 95, ImageRead = 98, ImageWrite = 99,
  Image = 100, ImageQueryFormat = 101, ImageQueryOrder = 102, ImageQuerySizeLod = 103,
  ImageQuerySize = 104, ImageQueryLevels = 106, ImageQuerySamples = 107, ConvertFToU = 109,
  ConvertFToS = 110, ConvertSToF = 111, ConvertUToF = 112, UConvert = 113, SConvert = 114,
  FConvert = 115, QuantizeToF16 = 116, ConvertPtrToU = 117, SatConvertSToU = 118,
  SatConvertUToS = 119, ConvertUToPtr = 120, PtrCastToGeneric = 121, GenericCastToPtr = 122,
  GenericCastToPtrExplicit = 123, Bitcast = 124, SNegate = 126, FNegate = 127, IAdd = 128,
  FAdd = 129, ISub = 130, FSub = 131, IMul = 132, FMul = 133, UDiv = 134, SDiv = 135, FDiv = 136,
  UMod = 137, SRem = 138, SMod = 139, FRem = 140, FMod = 141, VectorTimesScalar = 142, Dot = 148,
  IAddCarry = 149, ISubBorrow = 150, UMulExtended = 151, SMulExtended = 152, Any = 154, All = 155,
  IsNan = 156, IsInf = 157, IsFinite = 158, IsNormal = 159, SignBitSet = 160, LessOrGreater = 161,
  Ordered = 162, Unordered = 163, LogicalEqual = 164, LogicalNotEqual = 165, LogicalOr = 166,
  LogicalAnd = 167, LogicalNot = 168, Select = 169, IEqual = 170, INotEqual = 171,
  UGreaterThan = 172, SGreaterThan = 173, UGreaterThanEqual = 174, SGreaterThanEqual = 175,
  ULessThan = 176, SLessThan = 177, ULessThanEqual = 178, SLessThanEqual = 179, FOrdEqual = 180,
  FUnordEqual = 181, FOrdNotEqual = 182, FUnordNotEqual = 183, FOrdLessThan = 184,
  FUnordLessThan = 185, FOrdGreaterThan = 186, FUnordGreaterThan = 187, FOrdLessThanEqual = 188,
  FUnordLessThanEqual = 189, FOrdGreaterThanEqual = 190, FUnordGreaterThanEqual = 191,
  ShiftRightLogical = 194, ShiftRightArithmetic = 195, ShiftLeftLogical = 196, BitwiseOr = 197,
  BitwiseXor = 198, BitwiseAnd = 199, Not = 200, BitFieldInsert = 201, BitFieldSExtract = 202,
  BitFieldUExtract = 203, BitReverse = 204, BitCount = 205, ControlBarrier = 224,
  MemoryBarrier = 225, AtomicLoad = 227, AtomicStore = 228, AtomicExchange = 229,
  AtomicCompareExchange = 230, AtomicCompareExchangeWeak = 231, AtomicIIncrement = 232,
  AtomicIDecrement = 233, AtomicIAdd = 234, AtomicISub = 235, AtomicSMin = 236, AtomicUMin = 237,
  AtomicSMax = 238, AtomicUMax = 239, AtomicAnd = 240, AtomicOr = 241, AtomicXor = 242, Phi = 245,
  LoopMerge = 246, SelectionMerge = 247, Label = 248, Branch = 249, BranchConditional = 250,
  Switch = 251, Return = 253, ReturnValue = 254, Unreachable = 255, LifetimeStart = 256,
  LifetimeStop = 257, GroupAsyncCopy = 259, GroupWaitEvents = 260, GroupAll = 261, GroupAny = 262,
  GroupBroadcast = 263, GroupIAdd = 264, GroupFAdd = 265, GroupFMin = 266, GroupUMin = 267,
  GroupSMin = 268, GroupFMax = 269, GroupUMax = 270, GroupSMax = 271, ReadPipe = 274,
  WritePipe = 275, ReservedReadPipe = 276, ReservedWritePipe = 277, ReserveReadPipePackets = 278,
  ReserveWritePipePackets = 279, CommitReadPipe = 280, CommitWritePipe = 281,
  IsValidReserveId = 282, GetNumPipePackets = 283, GetMaxPipePackets = 284,
  GroupReserveReadPipePackets = 285, GroupReserveWritePipePackets = 286, GroupCommitReadPipe = 287,
  GroupCommitWritePipe = 288, EnqueueMarker = 291, EnqueueKernel = 292,
  GetKernelNDrangeSubGroupCount = 293, GetKernelNDrangeMaxSubGroupSize = 294,
  GetKernelWorkGroupSize = 295, GetKernelPreferredWorkGroupSizeMultiple = 296, RetainEvent = 297,
  ReleaseEvent = 298, CreateUserEvent = 299, IsValidEvent = 300, SetUserEventStatus = 301,
  CaptureEventProfilingInfo = 302, GetDefaultQueue = 303, BuildNDRange = 304, NoLine = 317,
  AtomicFlagTestAndSet = 318, AtomicFlagClear = 319, ExecutionModeId = 331, DecorateId = 332,
  GroupNonUniformElect = 333, GroupNonUniformAll = 334, GroupNonUniformAny = 335,
  GroupNonUniformAllEqual = 336, GroupNonUniformBroadcast = 337,
  GroupNonUniformBroadcastFirst = 338, GroupNonUniformBallot = 339,
  GroupNonUniformInverseBallot = 340, GroupNonUniformBallotBitExtract = 341,
  GroupNonUniformBallotBitCount = 342, GroupNonUniformBallotFindLSB = 343,
  GroupNonUniformBallotFindMSB = 344, GroupNonUniformShuffle = 345, GroupNonUniformShuffleXor = 346,
  GroupNonUniformShuffleUp = 347, GroupNonUniformShuffleDown = 348, GroupNonUniformIAdd = 349,
  GroupNonUniformFAdd = 350, GroupNonUniformIMul = 351, GroupNonUniformFMul = 352,
  GroupNonUniformSMin = 353, GroupNonUniformUMin = 354, GroupNonUniformFMin = 355,
  GroupNonUniformSMax = 356, GroupNonUniformUMax = 357, GroupNonUniformFMax = 358,
  GroupNonUniformBitwiseAnd = 359, GroupNonUniformBitwiseOr = 360, GroupNonUniformBitwiseXor = 361,
  GroupNonUniformLogicalAnd = 362, GroupNonUniformLogicalOr = 363, GroupNonUniformLogicalXor = 364,
  PtrEqual = 401, PtrNotEqual = 402, PtrDiff = 403, GroupNonUniformRotateKHR = 4431, SDot = 4450,
  UDot = 4451, SUDot = 4452, SDotAccSat = 4453, UDotAccSat = 4454, SUDotAccSat = 4455,
  ReadClockKHR = 5056, SubgroupShuffleINTEL = 5571, SubgroupShuffleDownINTEL = 5572,
  SubgroupShuffleUpINTEL = 5573, SubgroupShuffleXorINTEL = 5574, SubgroupBlockReadINTEL = 5575,
  SubgroupBlockWriteINTEL = 5576, SubgroupImageBlockReadINTEL = 5577,
  SubgroupImageBlockWriteINTEL = 5578, AtomicFMinEXT = 5614, AtomicFMaxEXT = 5615,
  AssumeTrueKHR = 5630, ExpectKHR = 5631, DecorateString = 5632, AtomicFAddEXT = 6035,
};

enum class Capability : uint32_t { Linkage = 5, Float16Buffer = 8, Float16 = 9 };

enum class Decoration : uint32_t {
  SpecId = 1, CPacked = 10, BuiltIn = 11, Volatile = 21, Constant = 22, SaturatedConversion = 28,
  FuncParamAttr = 38, FPRoundingMode = 39, FPFastMathMode = 40, LinkageAttributes = 41,
  Alignment = 44, AlignmentId = 46, NoSignedWrap = 4469, NoUnsignedWrap = 4470,
};

enum class StorageClass : uint32_t {
  UniformConstant = 0, Input = 1, Workgroup = 4, CrossWorkgroup = 5, Function = 7, Generic = 8,
};

enum class ExecutionMode : uint32_t {
  LocalSize = 17, LocalSizeHint = 18, VecTypeHint = 30, ContractionOff = 31, Initializer = 33,
  Finalizer = 34, SubgroupSize = 35, LocalSizeId = 38, LocalSizeHintId = 39,
  DenormFlushToZero = 4460, RoundingModeRTZ = 4463,
};

enum class BuiltIn : uint32_t {
  NumWorkgroups = 24, WorkgroupSize = 25, WorkgroupId = 26, LocalInvocationId = 27,
  GlobalInvocationId = 28, LocalInvocationIndex = 29, WorkDim = 30, GlobalSize = 31,
  EnqueuedWorkgroupSize = 32, GlobalOffset = 33, GlobalLinearId = 34, SubgroupSize = 36,
  SubgroupMaxSize = 37, NumSubgroups = 38, NumEnqueuedSubgroups = 39, SubgroupId = 40,
  SubgroupLocalInvocationId = 41, SubgroupEqMask = 4416, SubgroupGeMask = 4417,
  SubgroupGtMask = 4418, SubgroupLeMask = 4419, SubgroupLtMask = 4420,
};

enum class FunctionParameterAttribute : uint32_t {
  ByVal = 2, NoAlias = 4,
};

enum class Scope : uint32_t {
  CrossDevice = 0, Device = 1, Workgroup = 2, Subgroup = 3, Invocation = 4,
};

enum class Dim : uint32_t { Dim1D = 0, Dim2D = 1, Dim3D = 2, Buffer = 5 };

enum class AccessQualifier : uint32_t { ReadOnly = 0, WriteOnly = 1, ReadWrite = 2 };
// clang-format on

// The bits of Memory Semantics: at most one order, and the kinds of memory that it applies to.
namespace semantics {
constexpr uint32_t kRelaxed = 0;
constexpr uint32_t kAcquire = 0x2;
constexpr uint32_t kRelease = 0x4;
constexpr uint32_t kAcquireRelease = 0x8;
constexpr uint32_t kSequential = 0x10;
constexpr uint32_t kAnyOrder = kAcquire | kRelease | kAcquireRelease | kSequential;
constexpr uint32_t kLocalMemory = 0x100;
constexpr uint32_t kGlobalMemory = 0x200;
constexpr uint32_t kImageMemory = 0x800;
}  // namespace semantics

// The bits of Memory Operands.
namespace memory_access {
constexpr uint32_t kVolatile = 0x1;
constexpr uint32_t kAligned = 0x2;
}  // namespace memory_access

// The bits of Function Control.
namespace function_control {
constexpr uint32_t kInline = 0x1;
constexpr uint32_t kDontInline = 0x2;
}  // namespace function_control

inline bool declares_type(Op opcode) {
  return opcode >= Op::TypeVoid && opcode <= Op::TypeForwardPointer;
}

inline bool declares_constant(Op opcode) {
  return opcode == Op::Undef || (opcode >= Op::ConstantTrue && opcode <= Op::SpecConstantOp);
}

}  // namespace clpack::sdk::spirv
