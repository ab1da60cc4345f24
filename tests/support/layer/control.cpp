#include "tests/support/layer/control.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>

namespace layer {
namespace {

std::string path_of(const std::string& name) {
  const char* folder = std::getenv("CLPACK_LAYER_DIR");
  if (folder == nullptr) std::abort();
  return std::string(folder) + "/" + name;
}

// One unbuffered write, so that the lines of several processes do not mix.
void append(const std::string& name, std::string_view bytes) {
  std::ofstream file;
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(path_of(name), std::ios::app | std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
}

// By the size and the header, since the packer blanks a path inside PoCL's binaries.
std::string mark_name(std::string_view binary) {
  constexpr size_t kHeaderSize = 64;
  return "mark-" + std::to_string(binary.size()) + "-" +
         std::to_string(std::hash<std::string_view>()(binary.substr(0, kHeaderSize)));
}

// Counts start again whenever the rules are set.
int count_call(const std::string& function) {
  struct Counts {
    std::mutex mutex;
    std::map<std::string, int> by_function;
  };
  static auto& counts = *new Counts;  // never destroyed: calls go on during exit
  const std::lock_guard lock(counts.mutex);
  return ++counts.by_function[function + rule("generation").value_or("")];
}

}  // namespace

std::string read_file(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(path_of(name), std::ios::binary).rdbuf();
  return text.str();
}

std::optional<std::string> rule(const std::string& words) {
  std::istringstream lines(read_file("control"));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(words + " ")) return line.substr(words.size() + 1);
  }
  return std::nullopt;
}

cl_int injected_error(const std::string& function) {
  auto fault = rule("fault " + function + " " + std::to_string(count_call(function)));
  if (!fault) fault = rule("fault " + function + " every");
  if (!fault) return CL_SUCCESS;
  while (*fault == "hang") pause();
  if (*fault == "crash") {
    std::signal(SIGSEGV, SIG_DFL);  // LLVM, inside a driver, has a handler
    std::raise(SIGSEGV);
  }
  return std::stoi(*fault);
}

void record(std::string_view function, cl_int error, const void* program, std::string_view detail) {
  std::ostringstream line;
  line << getpid() << '\t' << function << '\t' << error << '\t' << program << '\t' << detail
       << '\n';
  append("calls", line.str());
}

std::string save_payload(std::string_view payload) {
  static std::atomic<int> saved;
  std::string name = "payload-" + std::to_string(getpid()) + "-" + std::to_string(saved++);
  append(name, payload);
  return name;
}

void mark(std::string_view binary) { append(mark_name(binary), "marked"); }
bool is_marked(std::string_view binary) { return !read_file(mark_name(binary)).empty(); }

}  // namespace layer
