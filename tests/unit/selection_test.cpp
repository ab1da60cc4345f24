#include "sdk/select/candidates.hpp"
#include "sdk/select/identity.hpp"
#include "sdk/select/specialize.hpp"
#include "tests/support/unit.hpp"

namespace clpack::sdk {
namespace {

using schema::Form;
using test::add;

Device fake_device() {
  Device device;
  device.platform = "Platform";
  device.platform_version = "OpenCL 3.0";
  device.name = "Chip";
  device.version = "OpenCL 3.0 Chip";
  device.driver_version = "20.5";
  device.host_cpu = "CPU";
  device.spirv_versions = {0x10000, 0x10200};
  return device;
}

void add_packed_define(std::vector<std::unique_ptr<schema::DefineT>>& list, const char* name,
                       const char* value) {
  add(list).name = name;
  list.back()->value = value;
}

// The program "work", with N varying from 1, the constant `long C = 5`, and FIXED=2.
struct IndexSketch {
  schema::IndexT index;
  schema::ProgramT& program = add(index.programs);

  IndexSketch() {
    program.name = "work";
    program.varying = {"N"};
    program.ignored = {"LOG"};
    add_packed_define(program.defaults, "N", "1");
    schema::ConstantT& constant = add(program.constants);
    constant.name = "C";
    constant.type = schema::ConstantType::Long;
    constant.default_bits = 5;
    add(program.variants).options = "-DN=1";
    add(program.variants).options = "-DN=2";
    add(index.settings).flags = {"-cl-mad-enable"};
    add_packed_define(index.settings[0]->defines, "FIXED", "2");
    add(index.kernel_sets);
    index.payloads.resize(1);
  }

  // An entry of the first variant, with a target of its own.
  schema::TargetT& add_target(Form form, std::vector<uint64_t> constants = {}) {
    schema::EntryT& entry = add(program.variants[0]->entries);
    entry.target = static_cast<uint32_t>(index.targets.size());
    entry.blob = 1;
    entry.constants = std::move(constants);
    schema::TargetT& target = add(index.targets);
    target.name = schema::EnumNameForm(form);
    target.form = form;
    if (is_from_driver(form)) {
      target.identity = std::make_unique<schema::IdentityT>(identity_of(fake_device()));
    }
    return target;
  }

  Index read() const {
    flatbuffers::FlatBufferBuilder builder;
    schema::FinishIndexBuffer(builder, schema::Index::Pack(builder, &index));
    Header header;
    header.blobs.resize(2, BlobRecord{.plain_size = 20});
    return {Secret(ByteView(builder.GetBufferPointer(), builder.GetSize())), header};
  }
};

// Adds an entry that fits the fake device, or that is wrong for it in exactly one way.
bool add_random_entry(IndexSketch& sketch, test::Random& random) {
  const Form form = random.pick({Form::DriverBinary, Form::DriverObject, Form::Spirv});
  const bool open = form == Form::Spirv && random.coin();
  schema::TargetT& target = sketch.add_target(form, std::vector<uint64_t>(open ? 0 : 1, 5));
  schema::EntryT& entry = *sketch.program.variants[0]->entries.back();
  target.spirv_version = random.pick({0x10000U, 0x10100U, 0x10200U});
  target.min_driver = random.pick({"", "3.10", "20.5"});
  target.needs = {random.pick({"here", "absent|here"})};
  target.lacks = {"absent"};
  switch (random.below(12)) {
    case 0:
      target.needs.emplace_back(random.pick({"absent", "her", "absent|gone"}));
      break;
    case 1:
      target.lacks.emplace_back("here");
      break;
    case 2:
      target.min_driver = random.pick({"20.10", "100", "20.5.1"});
      break;
    case 3:
      entry.constants = {6};
      break;
    case 4:
      target.form = random.pick({Form::Cubin, Form::AmdCodeObject, Form::IntelBinary, Form::Ptx});
      entry.constants = {5};
      break;
    case 5:
      target.spirv_version = 0x10300;
      if (schema::IdentityT* id = target.identity.get()) {
        *random.pick({&id->platform, &id->platform_version, &id->device, &id->device_version,
                      &id->driver_version, &id->host_cpu}) += ' ';
      }
      break;
    default:
      return true;
  }
  return false;
}

}  // namespace

TEST_CASE("exactly the entries that fit are offered, native ones first", "[selection][property]") {
  Device device = fake_device();
  device.features = {"here"};
  test::Random random(4);
  for (int round = 0; round < 300; ++round) {
    IndexSketch sketch;
    std::vector<uint32_t> expected;
    sketch.add_target(Form::Ptx);
    for (uint32_t position = 1; position <= 8; ++position) {
      if (add_random_entry(sketch, random)) expected.push_back(position);
    }
    std::ranges::stable_partition(
        expected, [&](uint32_t one) { return sketch.index.targets[one]->form != Form::Spirv; });

    const Index index = sketch.read();
    const auto ranked = rank_candidates(index, resolve_request(index, "work", ""), device);
    std::vector<uint32_t> offered;
    std::vector<uint32_t> translated;
    for (const Candidate& candidate : ranked) {
      if (candidate.mismatch) break;
      (candidate.origin == CLPACK_ORIGIN_TRANSLATED ? translated : offered)
          .push_back(candidate.entry->target());
    }
    CAPTURE(round);
    REQUIRE(ranked.size() == 9 + translated.size());
    REQUIRE(offered == expected);
  }
}

TEST_CASE("in format 1, options choose a variant and constants, and the rest must have been packed",
          "[selection]") {
  IndexSketch sketch;
  sketch.add_target(Form::DriverBinary, {5});
  const Index index = sketch.read();
  const Request request = resolve_request(index, "work", "-DC=-2 -DLOG -DN=2");
  CHECK(view(request.variant->options()) == "-DN=2");
  CHECK(request.constants == std::vector<uint64_t>{~uint64_t{1}});

  const auto outcome = [&](const char* options) {
    return test::outcome_of([&] { resolve_request(index, "work", options); });
  };
  const auto says = [](const char* phrase) { return test::refusal("OPTIONS_MISMATCH", phrase); };
  CHECK(outcome("") == "CLPACK_OK");
  CHECK(outcome("-DFIXED=2 -DC=0x5 -cl-mad-enable -cl-std=CL1.2 -UOTHER -Ix -w") == "CLPACK_OK");
  CHECK_THAT(outcome("-DN=3"), says("it has '-DN=1', '-DN=2'"));
  CHECK_THAT(outcome("-UN"), says("not packed without options"));
  CHECK_THAT(outcome("-DFIXED=3"), says("without -DFIXED=3"));
  CHECK_THAT(outcome("-DFIXED=3"), !Catch::Matchers::ContainsSubstring("FIXED=2"));
  CHECK_THAT(outcome("-UFIXED"), says("without -UFIXED"));
  CHECK_THAT(outcome("-DOTHER"), says("without -DOTHER=1"));
  CHECK_THAT(outcome("-cl-std=CL2.0"), says("without -cl-std=CL2.0"));
  CHECK_THAT(outcome("-DC=6"), says("prebuilt for -DC=5"));
  CHECK_THAT(outcome("-DC=1.5"), says("the constant's type, long"));
}

TEST_CASE("a constant's uses refuse a type, a rounding or a loose operator", "[selection]") {
  IndexSketch sketch;
  sketch.add_target(Form::Spirv);
  sketch.program.constants[0]->type = schema::ConstantType::Float;
  const auto outcome = [&](const char* options) {
    return test::outcome_of([&] { resolve_request(sketch.read(), "work", options); });
  };
  const auto says = [](const char* phrase) { return test::refusal("OPTIONS_MISMATCH", phrase); };
  CHECK(outcome("-DC=1") == "CLPACK_OK");
  CHECK_THAT(outcome("-DC=2*0.5f"), says("in parentheses"));

  const uint32_t int_or_rounded = 1U << static_cast<int>(schema::ConstantType::Int) | 1U << 11;
  sketch.index.kernel_sets[0]->constant_uses = {{int_or_rounded, precedence_of("*")}};
  for (const char* options : {"", "-DC=0.5", "-DC=0.1f", "-DC=2*0.5f", "-DC=3u", "-DC=NAN"}) {
    CHECK(outcome(options) == "CLPACK_OK");
  }
  CHECK_THAT(outcome("-DC=1"), says("pass -DC=1.0f, or declare it as int"));
  CHECK_THAT(outcome("-DC=0.1"), says("pass -DC=0.1f, or declare it as double"));
  CHECK_THAT(outcome("-DC=16777217u"), says("declare it as uint"));
  CHECK_THAT(outcome("-DC=2+0.5f"), says("in parentheses"));
  sketch.program.constants[0]->default_literal = "1";
  CHECK_THAT(outcome(""), says("declare it as int"));
}

TEST_CASE("a missing program lists some that are there", "[selection]") {
  IndexSketch sketch;
  for (int number = 10; number < 40; ++number)
    add(sketch.index.programs).name = concat("x", number);
  const Index index = sketch.read();
  CHECK(index.find_program("x39") != nullptr);
  for (const char* name : {"", "wor", "work2", "y"}) {
    CHECK_THAT(test::outcome_of([&] { resolve_request(index, name, ""); }),
               test::refusal("NO_SUCH_PROGRAM", "'x32', and 7 more"));
  }
}

TEST_CASE("SPIR-V needs 64-bit addresses, and is translated for other drivers", "[selection]") {
  IndexSketch sketch;
  sketch.add_target(Form::Spirv);
  const Index index = sketch.read();
  const Request request = resolve_request(index, "work", "");
  Device device = fake_device();
  device.address_bits = 32;
  CHECK(contains(rank_candidates(index, request, device).at(0).mismatch.value_or(""), "64-bit"));
  device.address_bits = 64;
  device.spirv_versions.clear();
  const auto ranked = rank_candidates(index, request, device);
  CHECK((ranked.at(0).origin == CLPACK_ORIGIN_TRANSLATED && !ranked.at(0).mismatch));
  CHECK(contains(ranked.at(1).mismatch.value_or(""), "no SPIR-V"));
}

TEST_CASE("with no candidate, the message names the device and the target to add", "[selection]") {
  IndexSketch sketch;
  sketch.add_target(Form::DriverBinary, {5}).identity->device = "Other";
  sketch.add_target(Form::Cubin, {5});
  const Index index = sketch.read();
  const std::string message =
      explain_no_candidate(index, resolve_request(index, "work", ""), fake_device());
  CAPTURE(message);
  for (const char* phrase :
       {"'work' (-DN=1) on Chip", "Cubin; DriverBinary for Other", "'local'", "or 'spirv'"}) {
    CHECK(contains(message, phrase));
  }
}

TEST_CASE("a constant is patched into PTX as 16 hex digits", "[selection]") {
  IndexSketch sketch;
  sketch.add_target(Form::Ptx);
  sketch.program.variants[0]->entries[0]->patches = {{0, 2}};
  const Index index = sketch.read();
  const Request request = resolve_request(index, "work", "-DC=0x1234abcd5");
  Secret ptx(bytes_of("0xffffffffffffffff;\n"));
  specialize(ptx, Form::Ptx, *request.variant->entries()->Get(0), request);
  CHECK(text_of(ptx) == "0x00000001234abcd5;\n");
}

}  // namespace clpack::sdk
