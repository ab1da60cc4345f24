#include <algorithm>
#include <set>

#include "packer/cli/commands.hpp"
#include "packer/cli/shared_options.hpp"
#include "packer/plan/inputs.hpp"
#include "packer/support/words.hpp"
#include "packer/toolchains/tokens.hpp"
#include "sdk/base/text.hpp"
#include "sdk/platform/private_files.hpp"

namespace clpack::packer {
namespace {

struct InitOptions {
  std::string folder;
  std::string output = "clpack.toml";
  std::string product;
};

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += code < ' ' || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string toml_key(std::string_view name) {
  const auto bare = [](char letter) { return letter == '-' || is_identifier_letter(letter); };
  return std::ranges::all_of(name, bare) ? std::string(name) : toml_string(name);
}

// Relative to `root`, and sorted. Hidden files and CMake's build folders are left out.
Words files_under(const Path& folder, const Path& root) {
  namespace fs = std::filesystem;
  Words files;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
  for (std::error_code error; entry != fs::end(entry); ++entry) {
    const Path& path = entry->path();
    if (path.filename().native().starts_with('.') || sdk::is_there(path / "CMakeCache.txt")) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(error)) {
      files.push_back(path.lexically_relative(root).generic_string());
    }
  }
  std::ranges::sort(files);
  return files;
}

bool mentions_kernel(const Sources& sources) {
  const auto has_keyword = [](const SourceFile& file) {
    return std::ranges::any_of(tokenize(file.text), [](const Token& token) {
      return token.text == "kernel" || token.text.starts_with("__kernel");
    });
  };
  return sources.is_spirv || std::ranges::any_of(sources.files, has_keyword) ||
         std::ranges::any_of(sources.headers, has_keyword);
}

// Tells a folder's programs from its headers, and finds where those are.
class KernelSurvey {
 public:
  KernelSurvey(const Path& folder, const Path& root)
      : files_(files_under(folder, root)), inputs_(root) {
    std::set<const ScannedFile*> included;
    std::vector<ProgramInputs> candidates;
    for (const std::string& file : files_) {
      if (!file.ends_with(".cl") && !file.ends_with(".ocl") && !file.ends_with(".spv")) continue;
      ProgramInputs program = scan(file);
      while (add_include_folder(program)) program = scan(file);
      for (const NamedFile& header : program.headers) {
        // Where a macro builds a header's name, the list is a guess that takes in the other
        // programs.
        if (program.digest || !header.name.ends_with(".cl")) included.insert(header.file);
      }
      if (mentions_kernel(program.load())) candidates.push_back(std::move(program));
    }
    for (const ProgramInputs& program : candidates) {
      if (!included.contains(program.files[0].file)) sources.push_back(program.files[0].name);
    }
  }

  Words sources;
  Words include_folders;

 private:
  ProgramInputs scan(const std::string& file) {
    ProgramSettings settings;
    settings.place = "init";
    settings.sources = {file};
    settings.include_folders = include_folders;
    return inputs_.program(settings, {});
  }

  // For a header that is somewhere in the tree, but not where a compiler would look.
  bool add_include_folder(const ProgramInputs& program) {
    std::set<std::string> wanted = program.files[0].file->scan.names;
    for (const NamedFile& header : program.headers) {
      wanted.insert(header.file->scan.names.begin(), header.file->scan.names.end());
    }
    for (const std::string& name : wanted) {
      const auto has_name = [&](const std::string& file) {
        return ("/" + file).ends_with("/" + name);
      };
      const auto file = std::ranges::find_if(files_, has_name);
      if (file == files_.end() ||
          std::ranges::any_of(program.headers, has_name, &NamedFile::name)) {
        continue;
      }
      const size_t size = file->size() - name.size();
      std::string folder = size == 0 ? "." : file->substr(0, size - 1);
      if (std::ranges::count(include_folders, folder) != 0) continue;
      include_folders.push_back(std::move(folder));
      return true;
    }
    return false;
  }

  Words files_;
  InputFiles inputs_;
};

std::string manifest_text(const std::string& product, const KernelSurvey& survey) {
  std::string text = fmt::format(
      "product = {}\nrelease = 1\n\n"
      "# NVIDIA and AMD take no SPIR-V. For them, and to start faster, add targets such as\n"
      "# \"ptx:sm_75\", \"nvidia:sm_90\", \"amd:gfx1030\", \"intel:dg2\" or \"local\".\n"
      "targets = [\"spirv\"]\n\n[defaults]\n",
      toml_string(product));
  Words folders;
  for (const std::string& folder : survey.include_folders) folders.push_back(toml_string(folder));
  if (!folders.empty()) text += fmt::format("include = [{}]\n", sdk::join(folders, ", "));
  text +=
      "# What the application gives clBuildProgram:\n# options = \"-cl-std=CL1.2 -DWIDTH=16\"\n";

  std::map<Path, size_t> stems;
  for (const std::string& source : survey.sources) ++stems[Path(source).stem()];
  for (const std::string& source : survey.sources) {
    const Path stem = Path(source).stem();
    text += fmt::format("\n[programs.{}]\nsource = {}\n",
                        toml_key(stems[stem] == 1 ? stem.native() : source), toml_string(source));
  }
  return text;
}

void run_init(const InitOptions& options) {
  namespace fs = std::filesystem;
  if (!fs::is_directory(options.folder)) fail("{} is not a folder", options.folder);
  if (sdk::is_there(options.output)) {
    fail("{} exists, and is not overwritten: choose another name with -o", options.output);
  }
  check_output(options.output);
  const Path root = fs::canonical(fs::absolute(options.output).parent_path());
  const KernelSurvey survey(fs::canonical(options.folder), root);
  if (survey.sources.empty()) fail("{} has no .cl file with a kernel, and no .spv", options.folder);

  const std::string folder_name = root.has_filename() ? root.filename() : "product";
  const std::string text =
      manifest_text(options.product.empty() ? folder_name : options.product, survey);
  try {
    parse_manifest(text, options.output);
  } catch (const Error& error) {
    fail("a name under {} cannot stand in a manifest: {}", options.folder, error.what());
  }
  write_output(options.output, text, sdk::OutputFile::Existing::kRefuse);
  fmt::print(
      "Wrote {} with {}. Next:\n  clpack keygen --out keys/app\n"
      "  clpack pack {} --sign keys/app.sign.pem --to keys/app.product.pub -o app.clpack\n",
      options.output, counted(survey.sources.size(), "program"), options.output);
}

}  // namespace

Subcommand init_command() {
  const auto options = std::make_shared<InitOptions>();
  return {
      "init",
      "Write a manifest for a folder of kernels",
      "Each .cl file that has a kernel and that no other includes becomes a program, as does each "
      ".spv file. An existing manifest is never overwritten.",
      {"clpack init kernels", "clpack init src/opencl --product acme-imaging -o acme.toml"},
      {{"FOLDER", "DIR", "The kernels, searched with its subfolders", &options->folder, kRequired},
       {"-o,--output", "FILE", "The manifest to write (clpack.toml)", &options->output},
       {"--product", "NAME", "The product's name (that of the manifest's folder)",
        &options->product}},
      [options] { run_init(*options); }};
}

}  // namespace clpack::packer
