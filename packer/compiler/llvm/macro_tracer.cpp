// A define can change the code only if the preprocessor comes upon its name. Watching it at work
// finds exactly those names: also the ones that ## makes, and none in a branch that is skipped.
#include "packer/compiler/llvm/macro_tracer.hpp"

#include <clang/Lex/Preprocessor.h>

namespace clpack::ir {
namespace {

class MacroTracer : public clang::PPCallbacks {
 public:
  MacroTracer(clang::Preprocessor& preprocessor, protocol::AnswerT& answer)
      : preprocessor_(preprocessor), files_(preprocessor.getSourceManager()), answer_(answer) {
    // No callback tells of an undefined name in #if, or of one that code takes for granted.
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([this](const clang::Token& token) { watch(token); });
  }

  using Location = clang::SourceLocation;
  using Macro = clang::MacroDefinition;
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;

  void MacroExpands(const clang::Token& name, const Macro& /*macro*/, clang::SourceRange /*range*/,
                    const clang::MacroArgs* /*arguments*/) override {
    add_macro(name);
    add_use(name, true);
  }
  void Ifdef(Location /*at*/, const clang::Token& name, const Macro& /*macro*/) override {
    add_macro(name);
  }
  void Ifndef(Location /*at*/, const clang::Token& name, const Macro& /*macro*/) override {
    add_macro(name);
  }
  void Elifdef(Location /*at*/, const clang::Token& name, const Macro& /*macro*/) override {
    add_macro(name);
  }
  void Elifndef(Location /*at*/, const clang::Token& name, const Macro& /*macro*/) override {
    add_macro(name);
  }

  // These two directives read no name. A macro's body is read where the macro is expanded.
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* /*macro*/) override {
    while (has_use_since(name.getLocation())) recent_.pop_back();
  }
  void MacroUndefined(const clang::Token& name, const Macro& /*macro*/,
                      const clang::MacroDirective* /*undefinition*/) override {
    while (has_use_since(name.getLocation())) recent_.pop_back();
  }

  void InclusionDirective(Location start, const clang::Token& /*directive*/, llvm::StringRef header,
                          bool /*is_angled*/, clang::CharSourceRange /*range*/,
                          clang::OptionalFileEntryRef /*file*/, llvm::StringRef /*folder*/,
                          llvm::StringRef /*relative_path*/, const clang::Module* /*module*/,
                          bool /*is_imported*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/) override {
    for (; has_use_since(start); recent_.pop_back()) {
      met_.insert(recent_.back().name);
      if (recent_.back().is_expansion) locators_.emplace_back(recent_.back().name, header);
    }
  }

  void EndOfMainFile() override {
    settle_recent_uses();
    llvm::DenseSet<Name> locating;
    for (const auto& [name, header] : locators_) {
      if (expanded_.contains(name)) continue;
      locating.insert(name);
      auto& locator = *answer_.locators.emplace_back(std::make_unique<protocol::LocatorT>());
      locator.macro = name->getName();
      locator.header = header;
    }
    for (const Name name : met_) {
      if (!locating.contains(name)) answer_.names.push_back(name->getName().str());
    }
  }

 private:
  using Name = const clang::IdentifierInfo*;

  struct Use {
    Name name;
    Location at;
    bool is_expansion;
  };

  void watch(const clang::Token& token) {
    if (token.isAnnotation() || token.is(clang::tok::raw_identifier) ||
        token.getIdentifierInfo() == nullptr) {
      return;
    }
    add_use(token, false);
    if (token.isNot(clang::tok::identifier)) return;
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    if (preprocessor_.isParsingIfOrElifDirective() || name.starts_with("__") ||
        name.starts_with("CL_DEVICE_") || name.starts_with("POCL_")) {
      add_macro(token);
    }
  }

  // Where the user's own files have the token, or the macro that gave it. Invalid if they do not.
  Location place_in_source(const clang::Token& token) const {
    const Location at = files_.getExpansionLoc(token.getLocation());
    const bool is_ours = files_.isInSystemHeader(at) && !has_reached_source_;
    return is_ours || files_.getFileID(at) == preprocessor_.getPredefinesFileID() ? Location() : at;
  }

  void add_macro(const clang::Token& token) {
    const Name name = token.getIdentifierInfo();
    if (macros_.contains(name) || place_in_source(token).isInvalid()) return;
    macros_.insert(name);
    answer_.macros.push_back(name->getName().str());
  }

  void add_use(const clang::Token& token, bool is_expansion) {
    constexpr size_t kLongestDirective = 1 << 16;  // in names; a longer one counts as plain code
    const Name name = token.getIdentifierInfo();
    if ((is_expansion ? expanded_ : met_).contains(name)) return;
    const Location at = place_in_source(token);
    if (at.isInvalid()) return;
    has_reached_source_ = true;
    if (recent_.size() == kLongestDirective) settle_recent_uses();
    recent_.push_back({name, at, is_expansion});
  }

  bool has_use_since(Location start) const {
    return !recent_.empty() && files_.isWrittenInSameFile(recent_.back().at, start) &&
           !(recent_.back().at < start);
  }

  void settle_recent_uses() {
    for (const Use& use : std::exchange(recent_, {})) {
      met_.insert(use.name);
      if (use.is_expansion) expanded_.insert(use.name);
    }
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& files_;
  protocol::AnswerT& answer_;
  bool has_reached_source_ = false;  // after which a system header is one by the user's own #pragma
  llvm::DenseSet<Name> macros_;

  // clang tells of a directive only at its end, so uses wait here until it is known where they are.
  std::vector<Use> recent_;
  llvm::DenseSet<Name> met_;
  llvm::DenseSet<Name> expanded_;  // outside #include lines
  std::vector<std::pair<Name, std::string>> locators_;
};

}  // namespace

void trace_macros(clang::Preprocessor& preprocessor, protocol::AnswerT& answer) {
  preprocessor.addPPCallbacks(std::make_unique<MacroTracer>(preprocessor, answer));
}

}  // namespace clpack::ir
