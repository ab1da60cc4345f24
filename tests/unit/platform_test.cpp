// The same tests for every operating system's layer.
#include "sdk/platform/platform.hpp"
#include "sdk/platform/environment.hpp"

#include <fcntl.h>

#include <cstdlib>

#include "sdk/base/failure.hpp"
#include "sdk/platform/process.hpp"
#include "sdk/platform/process_folder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch_folder.hpp"

namespace clpack::sdk {
namespace {

void commit_text(const Path& path, std::string_view text, OutputFile::Existing existing) {
  OutputFile file(path, OutputFile::Access::kOwner);
  file.write_at(0, bytes_of(text));
  file.commit(existing, OutputFile::Flush::kToDisk);
}

TEST_CASE("An output appears whole or not at all", "[platform]") {
  const ScratchFolder scratch;
  const Path path = scratch.path() / "out";
  {
    OutputFile abandoned(path, OutputFile::Access::kEveryone);
    abandoned.write_at(0, bytes_of("half"));
    CHECK_FALSE(is_there(path));
  }
  CHECK(entries_of(scratch.path()).empty());

  commit_text(path, "first", OutputFile::Existing::kRefuse);
  CHECK_THROWS_AS(commit_text(path, "second", OutputFile::Existing::kRefuse), Failure);
  CHECK(text_in(path) == "first");
  commit_text(path, "third", OutputFile::Existing::kReplace);
  CHECK(text_of(read_private_file(path, 5)) == "third");
  CHECK(entries_of(scratch.path()).size() == 1);
}

TEST_CASE("Reads stop at the end of a file, and at their limit", "[platform]") {
  const ScratchFolder scratch;
  const Path path = scratch.path() / "in";
  overwrite(path, "0123456789");
  const InputFile file(path);
  std::array<uint8_t, 8> into{};
  CHECK(file.size() == 10);
  REQUIRE(file.read_at(7, into) == 3);
  CHECK(text_of(into).starts_with("789"));
  CHECK(file.read_at(uint64_t{1} << 33, into) == 0);
  CHECK(read_file(path, 10).size() == 10);
  CHECK_THROWS_WITH(read_file(path, 9), Catch::Matchers::ContainsSubstring("limit of 9 bytes"));
  CHECK_THROWS_AS(InputFile(scratch.path()), Failure);
  CHECK_THROWS_WITH(InputFile(scratch.path() / "absent"),
                    Catch::Matchers::ContainsSubstring("tést"));
}

TEST_CASE("A file lock has one holder at a time", "[platform]") {
  const ScratchFolder scratch;
  const Path path = scratch.path() / "lock";
  CHECK_FALSE(FileLock::take_abandoned(path));
  FileLock::Held held = FileLock::create(path);
  CHECK_FALSE(FileLock::try_take(path));
  CHECK_FALSE(FileLock::take_abandoned(path));
  held.reset();
  CHECK(FileLock::take_abandoned(path));
  CHECK(FileLock::try_take(path));
}

TEST_CASE("Only a folder that is closed to others counts as private", "[platform]") {
  const ScratchFolder scratch;
  const Path folder = scratch.path() / "a" / "b";
  make_private_folders(folder);
  CHECK_FALSE(private_folder_problem(folder));
  CHECK_FALSE(location_problem(folder / "new"));
  overwrite(folder / "file", "");
  CHECK(private_folder_problem(folder / "file"));
  CHECK_THAT(private_folder_problem(Path(CLPACK_TESTS_DIR).root_path()).value_or(""),
             Catch::Matchers::ContainsSubstring("other user"));
}

TEST_CASE("A sweep takes folders with a free lock, and old ones with no lock", "[platform]") {
  const ScratchFolder root;
  const auto make = [&](std::string_view prefix, std::string_view name) {
    Path folder = root.path() / concat(prefix, name);
    make_private_folders(folder);
    overwrite(folder / "code", "secret");
    return folder;
  };
  const Path dead = make(kProcessFolderPrefix, "dead");
  const Path living = make(kProcessFolderPrefix, "living");
  const Path inherited = make(kProcessFolderPrefix, "inherited");
  const Path forgotten = make(kProcessFolderPrefix, "forgotten");
  const Path unrelated = make("clpack-", "unrelated");
  FileLock::create(lock_file_of(dead));
  FileLock::create(lock_file_of(unrelated));
  const FileLock::Held held = FileLock::create(lock_file_of(living));
#ifndef _WIN32  // MinGW cannot set a folder's time
  for (const Path& old : {forgotten / "code", forgotten, living / "code", living, inherited}) {
    make_older(old, std::chrono::hours(25));
  }
#endif

  sweep_process_folders(root.path(), kProcessFolderPrefix);
  CHECK_FALSE(is_there(dead));
  for (const Path& kept : {living, inherited, unrelated}) CHECK(is_there(kept / "code"));
#ifndef _WIN32
  CHECK_FALSE(is_there(forgotten));
#endif
}

#ifndef _WIN32
TEST_CASE("An inheritable descriptor does not make a folder this process's own", "[platform]") {
  const ScratchFolder scratch;
  const FileLock::Held lock = FileLock::create(lock_file_of(scratch.path()));
  const ProcessFolder folder{scratch.path(), concat(lock->handle())};
  CHECK(is_held_here(folder));
  REQUIRE(::fcntl(static_cast<int>(lock->handle()), F_SETFD, 0) == 0);
  CHECK_FALSE(is_held_here(folder));
}
#endif

TEST_CASE("A variable is set and removed", "[platform]") {
  change_environment({{"CLPACK_TEST_VARIABLE", "été 日本"}});
  CHECK(environment_variable("CLPACK_TEST_VARIABLE") == "été 日本");
  CHECK(std::ranges::count(environment_entries(), "CLPACK_TEST_VARIABLE=été 日本") == 1);
  change_environment({{"CLPACK_TEST_VARIABLE", std::nullopt}});
  CHECK(environment_variable("CLPACK_TEST_VARIABLE").empty());
  CHECK(std::getenv("CLPACK_TEST_VARIABLE") == nullptr);
}

#ifdef _WIN32
TEST_CASE("The C runtime's variables change apart from the process's", "[platform]") {
  change_c_runtimes({{"CLPACK_TEST_VARIABLE", "runtime"}});
  CHECK(environment_variable("CLPACK_TEST_VARIABLE").empty());
  const char* seen = std::getenv("CLPACK_TEST_VARIABLE");
  change_environment({{"CLPACK_TEST_VARIABLE", "process"}});
  REQUIRE(std::getenv("CLPACK_TEST_VARIABLE") == seen);
  CHECK(std::string(seen != nullptr ? seen : "unset") == "runtime");
  change_c_runtimes({{"CLPACK_TEST_VARIABLE", std::nullopt}});
  CHECK(std::getenv("CLPACK_TEST_VARIABLE") == nullptr);
  CHECK(environment_variable("CLPACK_TEST_VARIABLE") == "process");
  change_environment({{"CLPACK_TEST_VARIABLE", std::nullopt}});
}
#endif

TEST_CASE("Loaded libraries are listed by file name", "[platform]") {
  const std::string names = ' ' + join(loaded_libraries(), " ");
  CHECK((contains(names, " libc.so") || contains(names, " kernel32.dll") ||
         contains(names, " libSystem")));
}

}  // namespace
}  // namespace clpack::sdk
