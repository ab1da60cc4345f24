#include "sdk/format/index.hpp"

#include <algorithm>

#include "sdk/base/limits.hpp"
#include "sdk/format/header.hpp"
#include "sdk/format/rules.hpp"

namespace clpack::sdk {
namespace {

constexpr uint32_t kMaxDepth = 16;
constexpr uint32_t kMaxTables = 4'000'000;

void check_target(const schema::Target& target) {
  require(target.form() <= schema::Form::MAX, "I3", "it has an unknown form of payload",
          CLPACK_ERROR_UNSUPPORTED);
  require(!is_from_driver(target.form()) || target.identity() != nullptr, "I4",
          "a driver's binary does not say which driver");
}

void check_entry(const schema::Index& index, const Header& header, size_t constant_count,
                 const schema::Entry& entry) {
  // FlatBuffers' verifier checks the alignment of a list's length, but not of its 8-byte values.
  const auto& built_in = items(entry.constants());
  const size_t values = built_in.size();
  require(values == 0 || reinterpret_cast<uintptr_t>(built_in.Data()) % sizeof(uint64_t) == 0, "I1",
          "its index is malformed");
  require(entry.target() < items(index.targets()).size(), "I10", "an entry has no target");
  require(entry.settings() < items(index.settings()).size(), "I10", "an entry has no settings");
  require(entry.kernels() < items(index.kernel_sets()).size(), "I10", "an entry has no kernels");
  require(entry.blob() > 0, "I11", "an entry's payload is the index");
  require(entry.blob() < header.blobs.size(), "I11", "an entry has no payload");

  const schema::Form form = index.targets()->Get(entry.target())->form();
  require(values == constant_count || (values == 0 && is_portable(form)), "I12",
          "an entry's constants are not its program's");
  const size_t uses = items(index.kernel_sets()->Get(entry.kernels())->constant_uses()).size();
  require(uses == 0 || uses == constant_count, "I12", "an entry's constants are not its program's");
  for (const schema::Patch* patch : items(entry.patches())) {
    require(form == schema::Form::Ptx && values == 0, "I13", "an entry cannot take its patches");
    require(patch->constant() < constant_count, "I14", "a patch has no constant");
    require(uint64_t{patch->offset()} + kPatchSize <= header.blobs[entry.blob()].plain_size, "I14",
            "a patch lies outside its payload");
  }
}

void check_program(const schema::Index& index, const Header& header, const schema::Program& program,
                   size_t& entry_count) {
  const auto& constants = items(program.constants());
  require(items(program.variants()).size() <= limits::kVariants, "I6",
          "a program has over 65,536 variants", CLPACK_ERROR_LIMIT);
  require(constants.size() <= limits::kConstants, "I6", "a program has over 256 constants",
          CLPACK_ERROR_LIMIT);
  for (const schema::Constant* constant : constants) {
    require(constant->type() <= schema::ConstantType::MAX, "I7",
            "it has an unknown type of constant", CLPACK_ERROR_UNSUPPORTED);
  }
  require(program.library() == nullptr || items(program.texts()).size() == 1, "I15",
          "a library is not one file");
  const schema::Variant* previous = nullptr;
  for (const schema::Variant* variant : items(program.variants())) {
    require(previous == nullptr || view(previous->options()) < view(variant->options()), "I8",
            "its variants are out of order");
    previous = variant;
    entry_count += items(variant->entries()).size();
    require(entry_count <= limits::kEntries, "I9", "it has over 200,000 entries",
            CLPACK_ERROR_LIMIT);
    for (const schema::Entry* entry : items(variant->entries())) {
      check_entry(index, header, constants.size(), *entry);
      require(program.library() == nullptr ||
                  index.targets()->Get(entry->target())->form() == schema::Form::Spirv,
              "I16", "a library has a payload that is not SPIR-V");
    }
  }
}

template <class Table, class Key>
const Table* find_sorted(const flatbuffers::Vector<flatbuffers::Offset<Table>>& tables,
                         std::string_view wanted, Key key) {
  const auto found = std::partition_point(tables.begin(), tables.end(), [&](const Table* table) {
    return view((table->*key)()) < wanted;
  });
  return found != tables.end() && view(((*found)->*key)()) == wanted ? *found : nullptr;
}

}  // namespace

Index::Index(Secret bytes, const Header& header) : bytes_(std::move(bytes)) {
  flatbuffers::Verifier verifier(bytes_.data(), bytes_.size(), kMaxDepth, kMaxTables);
  require(schema::VerifyIndexBuffer(verifier), "I1", "its index is malformed");
  root_ = schema::GetIndex(bytes_.data());
  require(items(root_->payloads()).size() + 1 == header.blobs.size(), "I2",
          "its index and header disagree on the number of payloads");
  for (const schema::Target* one : items(root_->targets())) check_target(*one);

  std::string_view previous;
  size_t entry_count = 0;
  for (const schema::Program* program : programs()) {
    require(previous < view(program->name()), "I5", "its programs are out of order");
    previous = view(program->name());
    check_program(*root_, header, *program, entry_count);
  }
}

const schema::Program* Index::find_program(std::string_view name) const {
  return find_sorted(programs(), name, &schema::Program::name);
}

const schema::Variant* Index::find_variant(const schema::Program& program,
                                           std::string_view options) {
  return find_sorted(items(program.variants()), options, &schema::Variant::options);
}

}  // namespace clpack::sdk
