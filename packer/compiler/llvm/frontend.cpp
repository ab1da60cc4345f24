#include "packer/compiler/llvm/frontend.hpp"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Lookup.h>
#include <llvm/IR/Module.h>

#include "packer/compiler/llvm/constant_uses.hpp"
#include "packer/compiler/llvm/exports.hpp"
#include "packer/compiler/llvm/header_copies.hpp"
#include "packer/compiler/llvm/macro_tracer.hpp"

namespace clpack::ir {
namespace {

// In a folder that does not exist, so that #include finds nothing beside it.
constexpr const char* kSourceName = "/nonexistent/clpack/source.cl";

constexpr std::array kCommonArguments = {
    "-x", "cl", "-c", "-emit-llvm", "-cl-kernel-arg-info", "-cl-no-stdinc", "-nostdlibinc",
    "--no-default-config", "-Qunused-arguments", "-ferror-limit=10", "-fdebug-compilation-dir=.",
    "-Xclang", "-finclude-default-header",
    // -O2 without its passes leaves functions free to be inlined, which -O0 does not.
    "-O2", "-Xclang", "-disable-llvm-passes",
    // Alias information by struct would hold the structs' names.
    "-Xclang", "-no-struct-path-tbaa",
    // As in drivers: __GNUC__ is undefined, and these only warn.
    "-fgnuc-version=0", "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types",
    "-Wno-error=implicit-int", "-Wno-error=parentheses"};

// clang's table of built-in functions is many times quicker than its header of them. But the table
// lacks vendors' extensions, and a function of the user's hides those of its name there.
enum class Builtins : uint8_t { FromTable, FromHeader };

// Whether the diagnostic's first argument is named like one of a vendor's built-in functions.
bool names_a_vendors_function(const clang::Diagnostic& diagnostic) {
  if (diagnostic.getArgKind(0) != clang::DiagnosticsEngine::ak_declarationname) return false;
  const std::string name =
      clang::DeclarationName::getFromOpaqueInteger(diagnostic.getRawArg(0)).getAsString();
  return llvm::any_of(std::array{"__", "amd_", "arm_", "img_", "intel_", "qcom_"},
                      [&](const char* prefix) { return name.starts_with(prefix); });
}

protocol::Fault fault_of(const clang::Diagnostic& diagnostic) {
  using enum protocol::Fault;
  switch (diagnostic.getID()) {
    case clang::diag::err_pp_hash_error:
      return ErrorDirective;
    case clang::diag::err_pp_bad_paste:
      return BadPaste;
    case clang::diag::err_undeclared_var_use:
    case clang::diag::err_undeclared_var_use_suggest:
      return names_a_vendors_function(diagnostic) ? Unavailable : Undeclared;
    case clang::diag::err_unknown_typename:
    case clang::diag::err_unknown_typename_suggest:
      return Undeclared;
    case clang::diag::warn_builtin_unknown:
    case clang::diag::err_type_unsupported:
    case clang::diag::err_asm_invalid_input_constraint:
    case clang::diag::err_asm_invalid_output_constraint:
    case clang::diag::err_asm_unknown_register_name:
      return Unavailable;
    default:
      // clang's code generator makes up an id for what it "cannot compile yet".
      return diagnostic.getID() >= clang::diag::DIAG_UPPER_LIMIT ? Unavailable : Source;
  }
}

// The first error decides the kind of fault. Warnings are dropped.
class ErrorCollector : public clang::DiagnosticConsumer {
 public:
  void BeginSourceFile(const clang::LangOptions& language,
                       const clang::Preprocessor* preprocessor) override {
    printer_.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { printer_.EndSourceFile(); }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    if (level != clang::DiagnosticsEngine::Note) shows_ = level >= clang::DiagnosticsEngine::Error;
    if (!shows_) return;
    if (fault_ == protocol::Fault::None) fault_ = fault_of(diagnostic);
    printer_.HandleDiagnostic(level, diagnostic);
  }

  void throw_if_any() const {
    if (fault_ != protocol::Fault::None) throw SourceFault(fault_, text_);
  }

 private:
  static clang::DiagnosticOptions presentation() {
    clang::DiagnosticOptions options;
    options.ShowPresumedLoc = 1;  // as #line has it
    return options;
  }

  std::string text_;
  llvm::raw_string_ostream stream_{text_};
  clang::DiagnosticOptions options_ = presentation();
  clang::TextDiagnosticPrinter printer_{stream_, options_};
  protocol::Fault fault_ = protocol::Fault::None;
  bool shows_ = false;
};

void run_clang(const protocol::RequestT& request, Builtins builtins,
               clang::FrontendAction& action) {
  std::vector<const char*> arguments = {"clang"};
  arguments.insert(arguments.end(), kCommonArguments.begin(), kCommonArguments.end());
  if (builtins == Builtins::FromTable) {
    arguments.insert(arguments.end(), {"-Xclang", "-fdeclare-opencl-builtins"});
  }
  for (const std::string& argument : request.arguments) arguments.push_back(argument.c_str());
  arguments.push_back(kSourceName);

  ErrorCollector errors;
  clang::DiagnosticOptions defaults;
  clang::CreateInvocationOptions how;
  how.Diags = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(clang::DiagnosticIDs::create(),
                                                                  defaults, &errors, false);
  const std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(arguments, how);
  errors.throw_if_any();
  if (!invocation) throw SourceFault(protocol::Fault::Source, "clang refuses the options");

  // As in drivers, `inline` alone defines a function.
  invocation->getLangOpts().GNUInline = !invocation->getLangOpts().CPlusPlus;
  invocation->getFrontendOpts().DisableFree = 0;
  invocation->getCodeGenOpts().DisableFree = 0;
  invocation->getCodeGenOpts().ClearASTBeforeBackend = 0;
  invocation->getCodeGenOpts().setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  invocation->getDiagnosticOpts().ShowCarets = 0;  // or it prints a count of errors
  invocation->getPreprocessorOpts().addRemappedFile(
      kSourceName, llvm::MemoryBuffer::getMemBuffer(request.source, kSourceName).release());

  clang::CompilerInstance compiler(invocation);
  compiler.createVirtualFileSystem(files_with_header_copies(invocation->getHeaderSearchOpts()));
  compiler.createDiagnostics(&errors, false);
  compiler.ExecuteAction(action);
  errors.throw_if_any();
}

class PreprocessAction : public clang::PreprocessorFrontendAction {
 public:
  explicit PreprocessAction(protocol::AnswerT& answer) : answer_(answer) {}

  std::string text;

 private:
  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    trace_macros(preprocessor, answer_);
    clang::PreprocessorOutputOptions options;
    options.ShowCPP = 1;
    options.ShowLineMarkers = 0;
    llvm::raw_string_ostream out(text);
    clang::DoPrintPreprocessedInput(preprocessor, &out, options);
  }

  protocol::AnswerT& answer_;
};

class CompileAction : public clang::EmitLLVMOnlyAction {
 public:
  CompileAction(const protocol::RequestT& request, llvm::LLVMContext& context)
      : EmitLLVMOnlyAction(&context), library_(request.library.get()) {}

  std::unique_ptr<llvm::Module> finish(protocol::AnswerT& answer) {
    std::unique_ptr<llvm::Module> module = takeModule();
    if (library_ != nullptr) add_entry_points(*module, exports_);
    answer.declarations = std::move(exports_.declarations);
    answer.constant_uses = std::move(constant_uses_);
    return module;
  }

  bool hides_builtin = false;

 private:
  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    if (!getCompilerInstance().hasSema()) return;
    clang::Sema& sema = getCompilerInstance().getSema();
    if (sema.getDiagnostics().hasErrorOccurred()) return;
    constant_uses_ = find_constant_uses(sema.getASTContext());
    if (library_ != nullptr) exports_ = find_exports(sema.getASTContext(), *library_);
    std::vector<const clang::FunctionDecl*> own;  // looking a built-in function up declares it
    for (const clang::Decl* declaration : sema.getASTContext().getTranslationUnitDecl()->decls()) {
      const clang::FunctionDecl* function = declaration->getAsFunction();
      if (function != nullptr && !function->isImplicit() &&
          !sema.getSourceManager().isInSystemHeader(function->getLocation())) {
        own.push_back(function);
      }
    }
    for (const clang::FunctionDecl* function : own) {
      clang::LookupResult found(sema, function->getDeclName(), function->getLocation(),
                                clang::Sema::LookupOrdinaryName);
      found.suppressDiagnostics();
      hides_builtin = hides_builtin || sema.LookupBuiltin(found);
    }
  }

  const protocol::LibraryT* library_;
  std::vector<protocol::ConstantUse> constant_uses_;
  Exports exports_;
};

}  // namespace

void preprocess(const protocol::RequestT& request, protocol::AnswerT& answer) {
  PreprocessAction action(answer);
  run_clang(request, Builtins::FromTable, action);
  // What comes before the mark is clang's header, which differs with the features.
  constexpr llvm::StringRef kMark = "#pragma clpack source";
  const llvm::StringRef text = llvm::StringRef(action.text).split(kMark).second;
  answer.output.assign(text.begin(), text.end());
}

void check_syntax(const protocol::RequestT& request) {
  try {
    clang::SyntaxOnlyAction quick;
    run_clang(request, Builtins::FromTable, quick);
  } catch (const SourceFault&) {
    clang::SyntaxOnlyAction thorough;
    run_clang(request, Builtins::FromHeader, thorough);
  }
}

std::unique_ptr<llvm::Module> compile_source(const protocol::RequestT& request,
                                             llvm::LLVMContext& context,
                                             protocol::AnswerT& answer) {
  try {
    CompileAction quick(request, context);
    run_clang(request, Builtins::FromTable, quick);
    if (!quick.hides_builtin) return quick.finish(answer);
  } catch (const SourceFault&) {  // NOLINT(bugprone-empty-catch): the header has the last word.
  }
  CompileAction thorough(request, context);
  run_clang(request, Builtins::FromHeader, thorough);
  return thorough.finish(answer);
}

}  // namespace clpack::ir
