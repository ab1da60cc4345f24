// How `clpack record` and `clpack run` talk to their OpenCL layer, in any of the application's
// processes. They share a private folder: settings go in, and events come out.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sdk/dropin/as_layer.hpp"
#include "sdk/dropin/source_build.hpp"
#include "sdk/platform/platform.hpp"

namespace clpack::layer {

constexpr const char* kFolderVariable = sdk::drop_in::kCommandVariable;
constexpr const char* kWindowsFolder = "clpack-run";  // It is beside the layer there.
constexpr const char* kSettingsFile = "settings";
constexpr const char* kEventsFile = "events";

using Fields = std::vector<std::string>;

// The bytes of each answer, by the platform's or device's query. Nothing where it is refused.
using DeviceAnswers = std::map<cl_uint, std::optional<std::string>>;

// A relative path starts at the shared folder.
struct Settings {
  std::string layers;  // OPENCL_LAYERS
  std::string pack{};  // empty to record
  Fields signers{};
  Fields product_keys{};
  std::optional<double> tolerance{};  // set if launches are compared
  Fields skipped_kernels{};
  DeviceAnswers disguise{};  // empty without --as
  Fields issuers{};
  Fields licenses{};
  std::string machine{};  // the text of --machine

  std::string encode() const;
  static Settings decode(std::string_view bytes);
};

enum class EventKind : char {
  kStarted = 's',
  kEnded = 'e',      // only on Windows, where the command cannot wait for a process
  kRecorded = 'r',   // a RecordedProgram
  kRefused = 'x',    // one that the local driver did not build
  kServed = 'p',     // a build was answered from the pack: the text is its program and options
  kNotServed = 'n',  // a build was not: the text says which, and why
  // These two name a kernel. One without the other shows that a process died in between.
  kLaunchBegun = '(',
  kLaunchEnded = ')',
  // A launch gave the same both ways. A kernel's first has kServed's text, and its name as subject.
  kSame = 'c',
  kFault = 'f',
  kUncompared = 'u',
  kWarning = 'w',
};

struct Event {
  EventKind kind;
  std::string text;
  std::string subject;  // of the events with one kind and subject, the first is shown
};

std::string encode_event(const Event& event);
std::vector<Event> decode_events(std::string_view bytes);  // one that is cut short is left out

// One build from source, or one link.
struct RecordedProgram {
  struct Unit {
    Fields strings;  // of clCreateProgramWithSource
    std::string options{};
    std::vector<sdk::drop_in::SourceUnit::Header> headers{};  // all that it can include
  };

  std::vector<Unit> units{};
  std::string device{};
  Fields kernels{};
  Fields folders{};  // where its files may be: first the working folder
  bool argument_info = false;

  std::string encode() const;
  static RecordedProgram decode(std::string_view bytes);  // with at least one unit
};

}  // namespace clpack::layer
