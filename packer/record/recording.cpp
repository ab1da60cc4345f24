#include "packer/record/recording.hpp"

#include <algorithm>

#include "packer/manifest/toml_text.hpp"
#include "packer/plan/variants.hpp"
#include "packer/record/library_proposals.hpp"
#include "packer/record/macro_uses.hpp"
#include "packer/record/unread_defines.hpp"
#include "packer/support/files.hpp"
#include "sdk/base/limits.hpp"
#include "sdk/base/text.hpp"

namespace clpack::packer {
namespace {

using sdk::drop_in::BuildRequest;
using sdk::drop_in::LeadingDefines;

// Those of the options that tell one of the program's variants from another.
sdk::NamedOptions distinguishing(sdk::NamedOptions options, const ProgramSettings& program) {
  for (const std::string& name : program.ignored) options.erase(name);
  for (const auto& settings : program.constants) options.erase(settings.constant.name);
  sdk::NamedOptions implied = program.compile.implied;
  implied.emplace("-cl-std", sdk::kDefaultLanguage);
  erase_equal_options(options, implied);
  return options;
}

// "blur" for blur_rows and blur_columns. All of `first` if the kernels share no such words.
std::string shared_start(const std::string& first, const Strings& kernels) {
  for (size_t end = first.size(); end != std::string::npos && end > 2;
       end = first.rfind('_', end - 1)) {
    const std::string start = first.substr(0, end);
    if (std::ranges::all_of(kernels, [&](const auto& one) { return one.starts_with(start); }))
      return start;
  }
  return first;
}

// A program is named after its last file that has a kernel, or else after its kernels.
std::string program_name(const layer::RecordedProgram& built, const std::vector<TextPart>& parts) {
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    const auto place = [&](const std::string& kernel) { return part->text.find(kernel); };
    const auto first = std::ranges::min_element(built.kernels, {}, place);
    if (first == built.kernels.end() || place(*first) == std::string::npos) continue;
    return part->file_name.empty() ? shared_start(*first, built.kernels)
                                   : Path(part->file_name).stem().native();
  }
  if (!parts.back().file_name.empty()) return Path(parts.back().file_name).stem();
  return built.kernels.empty() ? "program" : built.kernels[0];
}

// Whether blank lines and leading defines count as the unit's text, since __LINE__ may tell. A
// stand-in does not show how many lines it stands for.
bool needs_its_lines(const layer::RecordedProgram::Unit& unit) {
  const std::string text = sdk::join(unit.strings, "");
  const auto in_header = [](const auto& header) { return sdk::mentions_line_number(header.text); };
  return !sdk::has_stand_in(text) &&
         (sdk::mentions_line_number(text) || sdk::mentions_line_number(unit.options) ||
          std::ranges::any_of(unit.headers, in_header));
}

std::string file_keys(const Strings& sources, const Strings& folders) {
  return fmt::format("source = {}\n{}",
                     sources.size() == 1 ? toml_string(sources[0]) : toml_list(sources),
                     folders.empty() ? "" : fmt::format("include = {}\n", toml_list(folders)));
}

// Shares out a new program's sources among the objects that it was linked from.
void add_objects(ProgramSettings& settings, const layer::RecordedProgram& built,
                 const std::vector<size_t>& ends, RecordedFiles& files) {
  size_t next = 0;
  for (size_t i = 0; i < ends.size(); ++i) {
    ObjectSettings& object = settings.objects.emplace_back();
    while (next < ends[i]) object.sources.push_back(settings.sources.at(next++));
    const RecordedHeaders& headers = built.units[i].headers;
    if (!headers.empty()) object.include_folders = {files.add_headers(headers)};
  }
  if (ends.size() == 1) settings = settings.object(0);
}

// A maker's own flag, such as -cl-nv-verbose, makes a variant one for that maker's target alone.
std::string targets_line(const std::string& options) {
  for (const std::string& flag : sdk::parse_options(options).flags) {
    if (flag.starts_with("-cl-nv-")) return "targets = [\"nvidia\"]\n";
    if (flag.starts_with("-cl-intel-")) return "targets = [\"intel\"]\n";
  }
  return "";
}

// Found for each program, since one variant that does not parse would cost the whole manifest.
void check_manifest_takes(const std::string& options) {
  const std::string written = sdk::format_options(sdk::name_options(sdk::parse_options(options)));
  parse_manifest(fmt::format("product = 'p'\nprograms.p = {{ source = 'p.cl', options = {} }}\n",
                             toml_string(written)),
                 "its options");
}

}  // namespace

Recording::Recording(const Path& folder, const std::string& product)
    : path_(folder / "clpack.toml"), files_(folder) {
  if (!std::filesystem::exists(path_)) {
    text_ = manifest_preamble(product, {"spirv"});
    return;
  }
  text_ = read_text(path_);
  for (const ProgramSettings& settings : read_manifest(path_).programs) {
    Program& program = programs_.emplace_back(Program{settings});
    for (const std::string& source : settings.is_spirv() ? Strings() : settings.sources) {
      program.texts.add(files_.keep_source(source));
    }
    if (count_entries(settings, {"spirv"}, false) > sdk::limits::kEntries) {
      fail("{}: the program has too many variants", settings.place);
    }
    for (const VariantPlan& variant : expand_variants(settings, {"spirv"}, false)) {
      const auto own = sdk::name_options(sdk::parse_options(variant.key));
      program.variants.push_back(
          distinguishing(overridden(settings.compile.passed, own), settings));
    }
  }
}

// The files in a row, of any program, that have this fingerprint.
std::vector<TextPart> Recording::known_parts(const sdk::Fingerprint& text) const {
  for (const Program& program : programs_) {
    const auto run = program.texts.find(text);
    if (run.empty()) continue;
    std::vector<TextPart> parts;
    const auto first = static_cast<size_t>(run.data() - program.texts.files().data());
    for (const std::string& name : std::span(program.settings.sources).subspan(first, run.size())) {
      parts.push_back({*files_.text_of(name), Path(name).filename()});
    }
    return parts;
  }
  return {};
}

// Adds the files of the unit's text to `parts`, and gives the request for them.
BuildRequest Recording::split_unit(const layer::RecordedProgram::Unit& unit,
                                   const KernelFiles& files, std::vector<TextPart>& parts) const {
  sdk::KnownTexts known;
  for (const Program& program : programs_) known.push_back(&program.texts);
  const std::string text = sdk::join(unit.strings, "");
  const LeadingDefines defines(text, known);
  const bool keep_lines = needs_its_lines(unit);
  // A text that the manifest already has decides where the application's defines end.
  std::optional<SplitText> split;
  for (size_t i = 0; !split && !keep_lines && i <= defines.count(); ++i) {
    if (defines.is_known(i)) split = {i, known_parts(defines.rest(i))};
  }
  if (!split) split = files.split(unit.strings, defines, keep_lines);
  BuildRequest request = defines.request(split->defines_taken, unit.options);
  request.text = {};
  for (const TextPart& part : split->parts) {
    request.text = request.text.followed_by(sdk::fingerprint_of(parts.emplace_back(part).text));
  }
  return request;
}

std::vector<Recording::Program*> Recording::programs_with(const sdk::Fingerprint& text) {
  std::vector<Program*> found;
  for (Program& program : programs_) {
    if (!program.texts.files().empty() && program.texts.whole() == text) found.push_back(&program);
  }
  return found;
}

void Recording::add(const layer::RecordedProgram& built, const KernelFiles& files) {
  // A library's caller is built at run time.
  for (const Program& program : programs_) {
    if (program.settings.is_library && calls_library(built, text_of(program))) return;
  }
  if (built.units.empty()) fail("it has no text");
  std::vector<BuildRequest> objects;
  std::vector<TextPart> parts;
  std::vector<size_t> ends;  // of each object's parts
  RecordedHeaders headers;
  for (const auto& unit : built.units) {
    objects.push_back(split_unit(unit, files, parts));
    ends.push_back(parts.size());
    headers.insert(headers.end(), unit.headers.begin(), unit.headers.end());
  }
  const BuildRequest request = sdk::drop_in::linked_request(objects);
  check_manifest_takes(request.options);

  std::vector<Program*> programs = programs_with(request.text);
  if (built.units.size() == 1 && needs_its_lines(built.units[0])) {
    const std::string layout = sdk::line_layout(sdk::join(built.units[0].strings, ""));
    std::erase_if(programs, [&](const Program* program) {
      return !sdk::are_same_layout(sdk::line_layout(text_of(*program)), layout);
    });
  }
  if (programs.empty()) {
    programs.push_back(&add_program(built, parts, headers, files));
    add_objects(programs[0]->settings, built, ends, files_);
  }
  Program& first = *programs[0];
  for (size_t i = 0; i < built.units.size(); ++i) {
    const ProgramSettings object =
        i < first.settings.objects.size() ? first.settings.object(i) : first.settings;
    if (const auto header = files_.extend_headers(object, built.units[i].headers)) {
      fail("it has the text of the program '{}' but another {}, and a pack cannot tell them apart",
           object.name, *header);
    }
  }
  if (built.argument_info && !first.settings.argument_info) first.lacks_argument_info = true;
  const sdk::NamedOptions own =
      distinguishing(sdk::name_options(sdk::parse_options(request.options)), first.settings);
  if (repeats_a_variant(own, first.settings, first.variants, text_of(first), built)) return;
  add_variant(programs, request.options);
}

void Recording::add(const BuildRequest& request) {
  const std::vector<Program*> programs = programs_with(request.text);
  if (programs.empty()) fail("the manifest lacks its text: record the application with its source");
  check_manifest_takes(request.options);
  add_variant(programs, request.options);
}

Recording::Program& Recording::add_program(const layer::RecordedProgram& built,
                                           const std::vector<TextPart>& parts,
                                           const RecordedHeaders& headers,
                                           const KernelFiles& files) {
  const auto is_stand_in = [](const auto& one) { return sdk::has_stand_in(one.text); };
  if (std::ranges::any_of(parts, is_stand_in) || std::ranges::any_of(headers, is_stand_in)) {
    fail(
        "it has a stand-in, and the manifest lacks its text: record the application with its "
        "source");
  }
  Program program{};
  program.is_new = true;
  ProgramSettings& settings = program.settings;
  settings.name = first_free_name(program_name(built, parts), [&](const std::string& name) {
    return std::ranges::none_of(programs_,
                                [&](const auto& one) { return one.settings.name == name; });
  });
  for (const auto& [text, file_name] : parts) {
    // Stand-ins are shipped by name, so a text from no file must not pass for one of the files.
    const auto is_in_text = [&own = text](const auto& kernel) {
      return sdk::contains(own, kernel);
    };
    const bool has_kernel = parts.size() == 1 || std::ranges::any_of(built.kernels, is_in_text);
    const std::string own_name =
        settings.name + (has_kernel && !files.has_name(settings.name + ".cl") ? ".cl" : "-text.cl");
    settings.sources.push_back(files_.add_source(file_name.empty() ? own_name : file_name, text));
    program.texts.add(sdk::NormalText(text).as_file());
  }
  return programs_.emplace_back(std::move(program));
}

void Recording::add_variant(const std::vector<Program*>& programs, const std::string& options) {
  const sdk::NamedOptions given = sdk::name_options(sdk::parse_options(options));
  const auto has_it = [&](const Program* program) {
    return std::ranges::count(program->variants, distinguishing(given, program->settings)) != 0;
  };
  if (std::ranges::any_of(programs, has_it)) return;
  // A variant can change what the program's own `options` and `defines` give, but not take it away.
  const auto taker = std::ranges::find_if(programs, [&](const Program* program) {
    return std::ranges::all_of(program->settings.compile.passed,
                               [&](const auto& named) { return given.contains(named.first); });
  });
  if (taker == programs.end()) {
    fail("the manifest has every load of '{}' pass {}. Move that into its variants",
         programs[0]->settings.name, sdk::format_options(programs[0]->settings.compile.passed));
  }
  Program& program = **taker;
  const ProgramSettings& settings = program.settings;
  // A program that lists no variant has an implicit one, which must now be listed too.
  if (!program.is_new && program.added.empty() && settings.axes.empty() &&
      settings.listed_variants.empty()) {
    program.added.emplace_back();
  }
  sdk::NamedOptions own = program.variants.emplace_back(distinguishing(given, settings));
  for (const auto& [name, option] : settings.compile.passed) own.emplace(name, given.at(name));
  erase_equal_options(own, settings.compile.passed);
  program.added.push_back(sdk::format_options(own));
  ++new_variants_;
}

std::string Recording::text_of(const Program& program) const {
  std::string text;
  for (const std::string& source : program.settings.sources) text += *files_.text_of(source);
  return text;
}

Strings Recording::constants_for(const Program& program) const {
  std::string code;
  for (const std::string& source : program.settings.sources) code += *files_.text_of(source) + '\n';
  return likely_constants(code, program.variants);
}

std::string Recording::manifest_text() const {
  std::string text = text_;
  if (!text.ends_with('\n')) text += '\n';
  for (const Program& program : programs_) {
    const ProgramSettings& settings = program.settings;
    const std::string key = toml_key(settings.name);
    if (program.is_new) {
      text += fmt::format("\n[programs.{}]\n", key);
      if (settings.objects.empty()) text += file_keys(settings.sources, settings.include_folders);
      if (program.lacks_argument_info) text += "argument_info = true\n";
      Strings constants = constants_for(program);
      for (std::string& name : constants) name += R"( = { type = "int" })";
      if (!constants.empty()) {
        text += fmt::format(
            "# For any size, take these out of the variants, and use\n# constants = {{ {} }}\n",
            sdk::join(constants, ", "));
      }
      for (const auto& [sources, folders] : settings.objects) {
        text += fmt::format("\n[[programs.{}.object]]\n{}", key, file_keys(sources, folders));
      }
      if (program.added == Strings{""}) continue;
    }
    for (const std::string& options : program.added) {
      text += fmt::format("\n[[programs.{}.variant]]\noptions = {}\n", key, toml_string(options));
      text += targets_line(options);
    }
  }
  try {
    parse_manifest(text, path_);
  } catch (const Error& error) {
    fail("{} is left as it was, since what was recorded does not fit into it: {}\n{}",
         path_.native(), error.what(), text.substr(text_.size()));
  }
  return text;
}

size_t Recording::new_programs() const {
  return static_cast<size_t>(std::ranges::count(programs_, true, &Program::is_new));
}

Strings Recording::advice() const {
  Strings lines;
  for (const Program& program : programs_) {
    const std::string& name = program.settings.name;
    if (program.lacks_argument_info && !program.is_new) {
      lines.push_back(fmt::format(
          "The application asks for the argument names of '{}': give it argument_info = true.",
          name));
    }
    const auto is_its_tuner = [&](const Program& other) {
      return !other.settings.variants_of && !(program.added.empty() && other.added.empty()) &&
             follows_tuner(program.variants, other.variants);
    };
    if (const auto tuner = std::ranges::find_if(programs_, is_its_tuner);
        tuner != programs_.end() && !program.settings.variants_of) {
      lines.push_back(fmt::format(
          "'{}' was built with options that '{}' has tried, as after a tuner, and another machine "
          "may have another winner. Under [programs.{}], add: variants_of = {}",
          name, tuner->settings.name, toml_key(name), toml_string(tuner->settings.name)));
    }
    const Strings constants = program.added.empty() ? Strings() : constants_for(program);
    if (constants.empty()) continue;
    lines.push_back(
        fmt::format("'{}' will load only with the recorded values of {}. A size could be a "
                    "constant instead.",
                    name, sdk::join(constants, ", ")));
  }
  return lines;
}

}  // namespace clpack::packer
