#include "sdk/base/text.hpp"
#include "sdk/select/checksum.hpp"
#include "sdk/select/known_texts.hpp"
#include "tests/support/catch.hpp"

namespace clpack::sdk {
namespace {

const std::string kFirstFile = "#define A 1\nint a() { return A; }";
const std::string kSecondFile = "kernel void b() {\n  a();\n}  // the end\n";

std::string stand_in_of(std::string_view text) { return stand_in_for(fingerprint_of(text)); }

bool have_one_fingerprint(std::string_view first, std::string_view second) {
  return fingerprint_of(first) == fingerprint_of(second);
}

}  // namespace

TEST_CASE("a fingerprint is as the format says") {
  // Worked out in Python, from the text of docs/format.md.
  constexpr std::string_view kText = "#if A\n\nint a;\n#endif";
  CHECK(fingerprint_of(kText).to_text() == "0000000158973d7d03743a4271634490616f05bc");
  CHECK(checksum_of(kText).to_text() == "000000137aa044c66916ea3e75aa02e839a18ac1");
  CHECK(Fingerprint::from_text(fingerprint_of(kText).to_text()) == fingerprint_of(kText));
}

TEST_CASE("a stand-in is not linear in its file's bytes or lines, and hides its size") {
  // With a linear sum, changing two places gives what changing each of them does.
  const auto is_linear = [](auto fingerprint, const std::string& between) {
    const auto sum = [&](const char* first, const char* second) {
      return uint64_t{fingerprint(first + between + second).sums[0]};
    };
    return (sum("a", "c") + sum("b", "d")) % Fingerprint::kModulus ==
           (sum("a", "d") + sum("b", "c")) % Fingerprint::kModulus;
  };
  for (const char* between : {"", "\n"}) {
    CHECK(is_linear(checksum_of, between));
    CHECK_FALSE(is_linear([](const std::string& text) { return fingerprint_of(text); }, between));
  }
  CHECK(fingerprint_of(kFirstFile).size == fingerprint_of(kSecondFile).size);
}

TEST_CASE("a program's files are found in a text, each as itself or as its stand-in") {
  ProgramTexts program;
  for (const std::string& file : {kFirstFile, std::string("\n"), kSecondFile}) {
    program.add(NormalText(file).as_file());
  }
  const auto find = [&](const std::string& text) {
    return find_text({&program}, NormalText(text), 0);
  };
  const std::string first = stand_in_of(kFirstFile);
  const std::string second = stand_in_of(kSecondFile);
  const std::vector<std::string> whole_texts = {
      kFirstFile + kSecondFile,
      kFirstFile + "\r\n\r\n" + kSecondFile,
      "\xEF\xBB\xBF" + kFirstFile + second,
      first + kSecondFile,
      first + stand_in_of("") + second,
      "  " + first.substr(1) + "\t" + second.substr(1),
      first + second + "\n\n__constant int pyopencl_defeat_cache_0123abcdef = 0;"};
  for (const std::string& text : whole_texts) CHECK(find(text) == program.whole());
  CHECK(find(kSecondFile) == fingerprint_of(kSecondFile));
  CHECK(fingerprint_of(first + second) == program.whole());
  const std::vector<std::string> other_texts = {
      second + first,
      first + "int c;" + second,
      kFirstFile + kSecondFile + "c",
      first + first,
      kFirstFile + "kernel void c() {\n  a();\n}  // the end\n",
      std::string(),
      first + second + "\n__constant int pyopencl_defeat_cache_0 = 0; int c;"};
  for (const std::string& text : other_texts) CHECK_FALSE(find(text));
}

TEST_CASE("indentation changes a fingerprint only where it changes the meaning") {
  CHECK(have_one_fingerprint("int a;\n#if A\nb();", "\tint a; \n  #if A\n    b();"));
  CHECK(have_one_fingerprint("#define A \"a\" \\\nb \\\n c", "  #define A \"a\" \\\n  b \\\n   c"));
  CHECK(have_one_fingerprint("#define A a\\\n b", "#define A a\\\n\t\tb"));
  CHECK_FALSE(have_one_fingerprint("#define A a\\\nb", "#define A a\\\n b"));
  CHECK_FALSE(have_one_fingerprint("f(\"a \\\n b\");", "f(\"a \\\n  b\");"));
  CHECK_FALSE(have_one_fingerprint("f(\"\\\" \\\n b\");", "f(\"\\\" \\\n  b\");"));
}

TEST_CASE("a line end that changes the meaning changes the fingerprint") {
  CHECK_FALSE(have_one_fingerprint("// a;\nb();", "// a;b();"));
  CHECK_FALSE(have_one_fingerprint("#define A a;\nb();", "#define A a;b();"));
  CHECK_FALSE(have_one_fingerprint("#define A \\\na;\nb();", "#define A \\\na;b();"));
  CHECK_FALSE(have_one_fingerprint("#define A \\\n\nb();", "#define A \\\nb();"));
  CHECK_FALSE(have_one_fingerprint("int\na;", "inta;"));
}

TEST_CASE("a stand-in has the layout of its file") {
  for (const std::string file : {"a\n\nb\n", "\na", ""}) {
    const std::string layout = line_layout(file);
    const auto layout_of = [&](const Fingerprint&) { return std::string_view(layout); };
    for (const std::string around : {"", "\n", "c\r\n\r\n"}) {
      CHECK(line_layout(concat(around, stand_in_of(file), around), layout_of) ==
            line_layout(concat(around, file, around)));
    }
  }
}

}  // namespace clpack::sdk
