// What the unit tests of the reader and of selection share.
#pragma once

#include <algorithm>
#include <random>

#include "sdk/base/failure.hpp"
#include "sdk/format/header.hpp"
#include "sdk/format/index.hpp"
#include "tests/support/catch.hpp"

namespace clpack::test {

// "CLPACK_OK", or the status that `work` fails with, a colon and the message.
template <class Work>
std::string outcome_of(Work work) {
  try {
    work();
  } catch (const sdk::Failure& failure) {
    return sdk::concat(clpack_status_name(failure.status()), ": ", failure.what());
  }
  return "CLPACK_OK";
}

inline auto refusal(const std::string& status, const std::string& phrase) {
  return Catch::Matchers::Predicate<std::string>(
      [=](const std::string& outcome) {
        return outcome.starts_with("CLPACK_ERROR_" + status + ":") &&
               sdk::contains(outcome, phrase);
      },
      "is " + status + " and says: " + phrase);
}

// The same numbers everywhere for one seed, which the standard's distributions do not promise.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  size_t below(size_t count) { return static_cast<size_t>(engine_() % count); }
  bool coin() { return below(2) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string text(std::string_view alphabet, size_t size) {
    std::string letters(size, ' ');
    for (char& letter : letters) letter = alphabet[below(alphabet.size())];
    return letters;
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::mt19937_64 engine_;
};

// Adds a table to one of the schema's lists.
template <class Table>
Table& add(std::vector<std::unique_ptr<Table>>& list) {
  return *list.emplace_back(std::make_unique<Table>());
}

}  // namespace clpack::test
