#include "packer/layer/events.hpp"

#include "packer/model/error.hpp"
#include "sdk/format/index.hpp"
#include "shared_files_generated.h"

namespace clpack::layer {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using StoredStrings = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;

void require_intact(bool is_intact) {
  if (!is_intact) packer::fail("a file in the OpenCL layer's temporary folder is damaged");
}

template <class Table>
std::string finished(Builder& builder, flatbuffers::Offset<Table> root) {
  builder.FinishSizePrefixed(root);
  return std::string(sdk::text_of({builder.GetBufferPointer(), builder.GetSize()}));
}

// A checked copy of a buffer, which is then also aligned.
template <class Table>
class Checked {
 public:
  explicit Checked(std::string_view bytes) : bytes_(bytes.begin(), bytes.end()) {
    flatbuffers::Verifier verifier(bytes_.data(), bytes_.size());
    require_intact(verifier.VerifySizePrefixedBuffer<Table>(nullptr));
  }
  const Table* operator->() const { return flatbuffers::GetSizePrefixedRoot<Table>(bytes_.data()); }

 private:
  sdk::Bytes bytes_;
};

std::string stored_text(const flatbuffers::String* text) { return std::string(sdk::view(text)); }

Fields stored_texts(const StoredStrings* list) {
  Fields texts;
  for (const flatbuffers::String* text : sdk::items(list)) texts.push_back(text->str());
  return texts;
}

}  // namespace

std::string Settings::encode() const {
  Builder builder;
  std::vector<flatbuffers::Offset<stored::Answer>> answers;
  for (const auto& [query, value] : disguise) {
    answers.push_back(
        stored::CreateAnswer(builder, query, value ? builder.CreateString(*value) : 0));
  }
  return finished(
      builder,
      stored::CreateSettings(
          builder, builder.CreateString(layers), builder.CreateString(pack),
          builder.CreateVectorOfStrings(signers), builder.CreateVectorOfStrings(product_keys),
          tolerance, builder.CreateVectorOfStrings(skipped_kernels), builder.CreateVector(answers),
          builder.CreateVectorOfStrings(issuers), builder.CreateVectorOfStrings(licenses),
          builder.CreateString(machine)));
}

Settings Settings::decode(std::string_view bytes) {
  const Checked<stored::Settings> root(bytes);
  Settings settings{stored_text(root->layers()),
                    stored_text(root->pack()),
                    stored_texts(root->signers()),
                    stored_texts(root->product_keys()),
                    root->tolerance(),
                    stored_texts(root->skipped_kernels())};
  for (const stored::Answer* answer : sdk::items(root->disguise())) {
    auto& value = settings.disguise[answer->query()];
    if (answer->value() != nullptr) value = answer->value()->str();
  }
  settings.issuers = stored_texts(root->issuers());
  settings.licenses = stored_texts(root->licenses());
  settings.machine = stored_text(root->machine());
  return settings;
}

std::string encode_event(const Event& event) {
  Builder builder;
  return finished(builder, stored::CreateEvent(builder, static_cast<int8_t>(event.kind),
                                               builder.CreateString(event.text),
                                               builder.CreateString(event.subject)));
}

std::vector<Event> decode_events(std::string_view bytes) {
  std::vector<Event> events;
  while (bytes.size() >= sizeof(uint32_t)) {
    const size_t size = sizeof(uint32_t) + sdk::from_little_endian<uint32_t>(sdk::bytes_of(bytes));
    if (size > bytes.size()) break;
    const Checked<stored::Event> event(bytes.substr(0, size));
    events.push_back({static_cast<EventKind>(event->kind()), stored_text(event->text()),
                      stored_text(event->subject())});
    bytes.remove_prefix(size);
  }
  return events;
}

std::string RecordedProgram::encode() const {
  Builder builder;
  std::vector<flatbuffers::Offset<stored::Unit>> all;
  for (const Unit& unit : units) {
    std::vector<flatbuffers::Offset<stored::Header>> headers;
    headers.reserve(unit.headers.size());
    for (const auto& [name, text] : unit.headers) {
      headers.push_back(
          stored::CreateHeader(builder, builder.CreateString(name), builder.CreateString(text)));
    }
    all.push_back(stored::CreateUnit(builder, builder.CreateVectorOfStrings(unit.strings),
                                     builder.CreateString(unit.options),
                                     builder.CreateVector(headers)));
  }
  return finished(builder, stored::CreateRecordedProgram(
                               builder, builder.CreateVector(all), builder.CreateString(device),
                               builder.CreateVectorOfStrings(kernels),
                               builder.CreateVectorOfStrings(folders), argument_info));
}

RecordedProgram RecordedProgram::decode(std::string_view bytes) {
  const Checked<stored::RecordedProgram> root(bytes);
  RecordedProgram program{{},
                          stored_text(root->device()),
                          stored_texts(root->kernels()),
                          stored_texts(root->folders()),
                          root->argument_info()};
  for (const stored::Unit* own : sdk::items(root->units())) {
    Unit& unit =
        program.units.emplace_back(Unit{stored_texts(own->strings()), stored_text(own->options())});
    for (const stored::Header* header : sdk::items(own->headers())) {
      unit.headers.push_back({stored_text(header->name()), stored_text(header->text())});
    }
  }
  require_intact(!program.units.empty());
  return program;
}

}  // namespace clpack::layer
