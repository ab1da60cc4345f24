#include "sdk/cache/local_cache.hpp"

#include <atomic>

#include "sdk/base/failure.hpp"
#include "sdk/base/parallel.hpp"
#include "sdk/cache/entry.hpp"
#include "sdk/cache/saved_build.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch_folder.hpp"

namespace clpack::sdk {
namespace {

class CacheFixture {
 protected:
  static Digest binding(size_t number) { return sha256(little_endian(number)); }

  static void store(LocalCache& into, size_t number, std::string_view binary = "binary") {
    into.store(binding(number), [&] { return Secret(bytes_of(binary)); });
  }

  static std::string found(LocalCache& in, size_t number) {
    return std::string(text_of(in.find(binding(number)).binary));
  }

  LocalCache another(std::string_view product = "product", uint64_t limit = 0) const {
    return {{scratch.path(), limit}, Secret(bytes_of(product))};
  }

  // Leaves what `processes` leave when they are all killed while loading entry 0.
  void die_while_loading(size_t processes = 1) {
    std::vector<LocalCache::Lookup> loads(processes);
    for (LocalCache::Lookup& load : loads) load = cache.find(binding(0));
    REQUIRE_FALSE(loads.back().binary.empty());
    std::vector<std::pair<Path, std::string>> left;
    for (const Path& file : entries_of(root / "crashes")) {
      left.emplace_back(file, file.extension() == ".deaths" ? text_in(file) : "");
    }
    loads.clear();
    for (const auto& [file, text] : left) overwrite(file, text);
  }

  bool reports(std::string_view words) {
    return contains(cache.find(binding(0)).problem.value_or(""), words);
  }

  ScratchFolder scratch;
  Path root = scratch.path() / "clpack-1";
  LocalCache cache = another();
};

TEST_CASE("A cache entry opens only whole, and with its own key", "[cache]") {
  const Secret key = cache_entry_key(bytes_of("user"), bytes_of("product"), {});
  const Bytes file = seal_cache_entry(key, bytes_of("binary"));
  const auto opened = open_cache_entry(key, Secret(file));
  CHECK((opened && text_of(opened->binary) == "binary"));
  CHECK(file != seal_cache_entry(key, bytes_of("binary")));
  for (size_t i = 0; i < file.size(); ++i) {
    Bytes changed = file;
    changed[i] ^= 1;
    CHECK_FALSE(open_cache_entry(key, Secret(changed)));
    CHECK_FALSE(open_cache_entry(key, Secret(ByteView(file).first(i))));
  }
  for (const Secret& other : {cache_entry_key(bytes_of("other"), bytes_of("product"), {}),
                              cache_entry_key(bytes_of("user"), bytes_of("other"), {}),
                              cache_entry_key(bytes_of("user"), bytes_of("product"), {1})}) {
    CHECK_FALSE(open_cache_entry(other, Secret(file)));
    CHECK(cache_entry_name(other) != cache_entry_name(key));
  }
}

TEST_CASE("An entry's files are whole, and stay inside the driver's folder", "[cache]") {
  const auto with_file = [](const char* folder, const char* path) {
    SavedBuild build{{InputKind::kBinary, Secret(bytes_of("in")), ""}, "1.0", folder};
    build.files[path] = Secret(bytes_of("code"));
    return write_saved_build(build);
  };
  const Secret bytes = with_file("AB/CD", "work/64/work.so");
  const SavedBuild build = read_saved_build(bytes).value_or(SavedBuild());
  CHECK(text_of(build.input.bytes) == "in");
  CHECK(text_of(build.files.at("work/64/work.so")) == "code");
  CHECK_FALSE(read_saved_build(ByteView(bytes).first(bytes.size() / 2)).has_value());
  for (const char* outside : {"/AB", "..", "AB/../../CD"}) {
    CHECK_FALSE(read_saved_build(with_file(outside, "work.so")).has_value());
    CHECK_FALSE(read_saved_build(with_file("AB/CD", outside)).has_value());
  }
}

TEST_CASE_METHOD(CacheFixture, "The cache makes no file until it stores", "[cache]") {
  CHECK_FALSE(cache.contains(binding(0)));
  CHECK_FALSE(cache.find(binding(0)).problem);
  cache.drop(binding(0));
  CHECK(entries_of(scratch.path()).empty());

  store(cache, 0);
  CHECK_FALSE(private_folder_problem(root));
  LocalCache later = another();
  LocalCache other_product = another("other");
  CHECK(found(later, 0) == "binary");
  CHECK_FALSE(later.contains(binding(1)));
  CHECK_FALSE(other_product.contains(binding(0)));
  later.drop(binding(0));
  CHECK_FALSE(cache.contains(binding(0)));
}

TEST_CASE_METHOD(CacheFixture, "The least recently used entries go first", "[cache]") {
  constexpr uint64_t kLimit = uint64_t{16} * 4096;
  LocalCache small = another("product", kLimit);
  for (size_t i = 0; i < 40; ++i) {
    for (const Path& entry : entries_of(root / "entries")) make_older(entry, std::chrono::hours(1));
    if (i == 30) overwrite(root / "tally", "damaged");
    store(small, i, std::string(4000, 'x'));
    REQUIRE_FALSE(found(small, 0).empty());
    REQUIRE(entries_of(root / "entries").size() <= 16);
  }
  for (size_t i = 1; i < 24; ++i) CHECK_FALSE(small.contains(binding(i)));
  for (size_t i = 28; i < 40; ++i) CHECK(small.contains(binding(i)));
  CHECK_THROWS_WITH(store(small, 99, std::string(kLimit, 'x')),
                    Catch::Matchers::ContainsSubstring("larger than the cache's limit"));
  CHECK(small.contains(binding(39)));
}

TEST_CASE_METHOD(CacheFixture, "A damaged secret is replaced, and its entries go", "[cache]") {
  store(cache, 0);
  store(cache, 1);
  overwrite(root / "secret", GENERATE(std::string(), std::string(64, 'x'), std::string(65, 'x')));
  CHECK(reports("secret is damaged"));
  store(cache, 0, "rebuilt");
  CHECK(found(cache, 0) == "rebuilt");
  CHECK(entries_of(root / "entries").size() == 1);
}

TEST_CASE_METHOD(CacheFixture, "The cache outlives the deletion of its folder", "[cache]") {
  store(cache, 0);
  REQUIRE(remove_quietly(root));
  CHECK(found(cache, 0).empty());
  store(cache, 0);
  CHECK(found(cache, 0) == "binary");
}

TEST_CASE_METHOD(CacheFixture, "Threads that fill an empty cache agree on one secret", "[cache]") {
  std::atomic<size_t> stored = 0;
  parallel_for(8, 8, [&](size_t i) {
    LocalCache own = another();
    try {
      store(own, i, concat(i));
      ++stored;
    } catch (const Failure&) {
      return;  // it waited too long for the lock
    }
  });
  size_t hits = 0;
  for (size_t i = 0; i < 8; ++i) hits += found(cache, i) == concat(i) ? 1 : 0;
  CHECK(hits > 0);
  CHECK(hits == stored);
}

TEST_CASE_METHOD(CacheFixture, "A store that cannot work does not ask for the binary", "[cache]") {
  overwrite(root, "a file in the folder's place");
  bool asked = false;
  const auto binary = [&] {
    asked = true;
    return Secret(bytes_of("binary"));
  };
  CHECK_THROWS_WITH(cache.store(binding(0), binary),
                    Catch::Matchers::ContainsSubstring("the cache is off"));
  CHECK_FALSE(asked);
}

// Hidden, because it needs a process that is elevated. scripts/test-platforms has one.
TEST_CASE_METHOD(CacheFixture, "The cache is off in an elevated process", "[.elevated]") {
  CHECK_THROWS_WITH(store(cache, 0), Catch::Matchers::ContainsSubstring("raised privileges"));
  CHECK(reports("raised privileges"));
  CHECK(entries_of(scratch.path()).empty());
}

TEST_CASE_METHOD(CacheFixture, "A store gives up on a lock that is never released", "[cache]") {
  store(cache, 0);
  const FileLock::Held held = FileLock::try_take(root / "lock");
  CHECK_THROWS_WITH(store(cache, 1), Catch::Matchers::ContainsSubstring("locked"));
  CHECK(found(cache, 0) == "binary");
}

TEST_CASE_METHOD(CacheFixture, "Deaths between good loads cost a rebuild each", "[cache]") {
  store(cache, 0);
  for (int round = 0; round < 3; ++round) {
    die_while_loading(8);
    CHECK(reports("a process died"));
    store(cache, 0);
    CHECK(found(cache, 0) == "binary");
  }
  CHECK(entries_of(root / "crashes").empty());
}

TEST_CASE_METHOD(CacheFixture, "Deaths in a row bar an entry, for longer each time", "[cache]") {
  const auto store_and_die = [&] {
    store(cache, 0);
    die_while_loading();
    CHECK(reports("a process died"));
  };
  const auto wait = [&](int hours) {
    make_older(entries_of(root / "crashes").at(0), std::chrono::hours(hours));
  };
  store_and_die();
  store_and_die();
  CHECK(reports("not cached for now"));
  CHECK_THROWS_WITH(store(cache, 0), Catch::Matchers::ContainsSubstring("not cached for now"));
  store(cache, 1);
  wait(25);
  store_and_die();
  wait(25);
  CHECK_THROWS_WITH(store(cache, 0), Catch::Matchers::ContainsSubstring("not cached for now"));
  wait(7 * 24);
  store(cache, 0);
  CHECK(found(cache, 0) == "binary");
}

}  // namespace
}  // namespace clpack::sdk
