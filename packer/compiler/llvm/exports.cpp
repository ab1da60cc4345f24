#include "packer/compiler/llvm/exports.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "sdk/spirv/library_names.hpp"

namespace clpack::ir {
namespace {

using clang::QualType;

// An empty macro after a function's name keeps a function-like macro of that name from expanding.
// Parentheses would too, but NVIDIA's compiler then finds a conflict with the function's prototype.
constexpr const char* kNoExpansion = "__clpack_no_expansion";

std::string real_literal(const llvm::APFloat& value) {
  if (value.isNaN()) return "NAN";
  if (value.isInfinity()) return value.isNegative() ? "-INFINITY" : "INFINITY";
  std::array<char, 64> digits{};
  value.convertToHexString(digits.data(), 0, false, llvm::RoundingMode::NearestTiesToEven);
  const bool is_double = &value.getSemantics() == &llvm::APFloat::IEEEdouble();
  return digits.data() + std::string(is_double ? "" : "f");
}

class DeclarationWriter {
 public:
  DeclarationWriter(clang::ASTContext& context, const protocol::LibraryT& library)
      : context_(context), files_(context.getSourceManager()), library_(library) {
    for (const std::string& path : library.public_files) {
      if (const auto file = files_.getFileManager().getOptionalFileRef(path)) {
        public_files_.insert(&file->getFileEntry());
      }
    }
  }

  Exports write() {
    for (const clang::Decl* declaration : context_.getTranslationUnitDecl()->decls()) {
      current_ = llvm::dyn_cast<clang::NamedDecl>(declaration);
      if (current_ == nullptr || files_.isInSystemHeader(current_->getLocation()) ||
          is_public(*current_) || !current_->hasExternalFormalLinkage()) {
        continue;
      }
      if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(current_)) {
        if (function->isThisDeclarationADefinition() &&
            !function->hasAttr<clang::DeviceKernelAttr>()) {
          add_function(*function);
        }
      } else if (const auto* table = llvm::dyn_cast<clang::VarDecl>(current_)) {
        if (table->hasInit() && is_declared_in_public(*table)) add_table(*table);
      }
    }
    // The caller may have made a macro of any word, as in `#define float double`.
    std::string before = std::string("#define ") + kNoExpansion + '\n';
    std::string after;
    for (const std::string& word : words_) {
      before += "#pragma push_macro(\"" + word + "\")\n";
      before += "#undef " + word + '\n';
      after += "#pragma pop_macro(\"" + word + "\")\n";
    }
    exports_.declarations = before + llvm::join(size_checks_, "") + definitions_ + after;
    return std::move(exports_);
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    const clang::PresumedLoc place = files_.getPresumedLoc(current_->getLocation());
    throw SourceFault(protocol::Fault::Source, std::string(place.getFilename()) + ':' +
                                                   llvm::utostr(place.getLine()) + ": error: '" +
                                                   current_->getNameAsString() +
                                                   "' cannot be exported: " + problem + '\n');
  }

  bool is_public(const clang::Decl& declaration) const {
    const clang::SourceLocation place = files_.getExpansionLoc(declaration.getLocation());
    return public_files_.contains(files_.getFileEntryForID(files_.getFileID(place)));
  }

  bool is_declared_in_public(const clang::Decl& declaration) const {
    return llvm::any_of(declaration.redecls(), [&](const auto* one) { return is_public(*one); });
  }

  // Notes the words of the language that `text` has, and gives it back.
  std::string words(const std::string& text) {
    for (const llvm::StringRef word : llvm::split(text, ' ')) {
      if (!word.empty() && !word.starts_with("__")) words_.emplace(word);
    }
    return text;
  }

  // "uint4". `as_unsigned` drops the sign, as the entry points do.
  std::string vector_name(const clang::VectorType& vector, bool as_unsigned = false) {
    const QualType element = vector.getElementType();
    const uint64_t bits = context_.getTypeSize(element);
    const unsigned lanes = vector.getNumElements();
    if (bits > 64 || element->isBooleanType() || !llvm::is_contained({2, 3, 4, 8, 16}, lanes)) {
      refuse("it has a vector that OpenCL C lacks");
    }
    constexpr std::array kIntegers = {"char", "short", "int", "long"};
    constexpr std::array kReals = {"", "half", "float", "double"};
    const bool is_real = element->isRealFloatingType();
    const std::string sign =
        !is_real && (as_unsigned || element->isUnsignedIntegerType()) ? "u" : "";
    return words(sign + (is_real ? kReals : kIntegers).at(llvm::Log2_64(bits / 8)) +
                 llvm::utostr(lanes));
  }

  std::string tag_name(const clang::TagDecl& tag) {
    const clang::TypedefNameDecl* alias = tag.getTypedefNameForAnonDecl();
    const std::string name = alias != nullptr
                                 ? alias->getNameAsString()
                                 : words(tag.getKindName().str()) + ' ' + tag.getNameAsString();
    if (!is_declared_in_public(tag) || (alias == nullptr && tag.getIdentifier() == nullptr)) {
      refuse("callers cannot name its type '" + name +
             "'. Declare that in the library's `header`, or make this static");
    }
    if (const clang::TagDecl* definition = tag.getDefinition();
        definition != nullptr && is_public(*definition)) {
      const auto size = context_.getTypeSizeInChars(context_.getCanonicalTagType(definition));
      size_checks_.insert("_Static_assert(" + words("sizeof") + '(' + name +
                          ")==" + llvm::itostr(size.getQuantity()) + ",\"" + name +
                          " has another size here than in the library\");\n");
    }
    return name;
  }

  std::string type_name(QualType type) {
    if (const auto* vector = type->getAs<clang::VectorType>()) return vector_name(*vector);
    if (const auto* atomic = type->getAs<clang::AtomicType>()) {
      return "_Atomic(" + type_name(atomic->getValueType()) + ')';
    }
    if (const clang::EnumDecl* names = type->getAsEnumDecl();
        names != nullptr && !is_declared_in_public(*names)) {
      return type_name(names->getIntegerType());
    }
    if (const clang::TagDecl* tag = type->getAsTagDecl()) return tag_name(*tag);
    const auto* builtin = type->getAs<clang::BuiltinType>();
    if (builtin == nullptr || (type->isIntegerType() && context_.getTypeSize(type) > 64)) {
      refuse("a caller cannot pass its type '" + type.getAsString() + "'. Make it static");
    }
    return words(builtin->getName(context_.getPrintingPolicy()).str());
  }

  static std::string address_space(QualType type) {
    const clang::LangAS space = type.getAddressSpace();
    const bool is_plain = space == clang::LangAS::opencl_generic || space == clang::LangAS::Default;
    return is_plain ? "" : clang::Qualifiers::getAddrSpaceAsString(space) + ' ';
  }

  std::string qualifiers(QualType type) {
    const bool is_implicit = type.getAddressSpace() == clang::LangAS::opencl_private &&
                             !type->hasAttr(clang::attr::OpenCLPrivateAddressSpace);
    return (is_implicit ? std::string(sdk::spirv::kPlainPointer) + ' ' : address_space(type)) +
           words(type.isConstQualified() ? "const " : "") +
           words(type.isVolatileQualified() ? "volatile " : "");
  }

  // C's declaration of `name`, with no typedef of the library's.
  std::string declare(QualType type, const std::string& name) {
    if (const auto* array = context_.getAsArrayType(type)) {
      const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array);
      const std::string length = sized != nullptr ? llvm::utostr(sized->getZExtSize()) : "";
      return declare(array->getElementType(), '(' + name + ")[" + length + ']');
    }
    if (!type->isPointerType()) return qualifiers(type) + type_name(type) + ' ' + name;
    return declare(type->getPointeeType(), '*' + qualifiers(type) + name);
  }

  std::string untyped_pointer(QualType pointer) {
    return '(' + address_space(pointer->getPointeeType()) + words("void") + "*)";
  }

  std::string address_of_copy(QualType type, const std::string& name) {
    if (!is_public(*type->getAsTagDecl()->getDefinition())) {
      refuse("the library's `header` does not define the type '" + type.getAsString() + "'");
    }
    return "(__private " + words("void") + "*)&" + name;
  }

  std::string as_argument(QualType type, const std::string& name) {
    if (type->isRecordType()) return address_of_copy(type, name);
    if (type->isPointerType()) return untyped_pointer(type) + name;
    const auto* vector = type->getAs<clang::VectorType>();
    return vector != nullptr ? "as_" + vector_name(*vector, true) + '(' + name + ')' : name;
  }

  std::string as_result(QualType type, const std::string& call) {
    if (type->isPointerType()) return untyped_pointer(type) + call;
    const auto* vector = type->getAs<clang::VectorType>();
    return vector != nullptr ? "as_" + vector_name(*vector) + '(' + call + ')' : call;
  }

  void add_function(const clang::FunctionDecl& function) {
    if (function.isVariadic() || function.getIdentifier() == nullptr) {
      refuse("OpenCL C cannot call it. Make it static");
    }
    const QualType result = function.getReturnType().getUnqualifiedType();
    const std::string copy = "__clpack_result";
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    if (result->isRecordType()) arguments.push_back(copy);
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      const QualType type = parameter->getType().getUnqualifiedType();
      const std::string name = "__clpack_a" + llvm::utostr(parameters.size());
      parameters.push_back(declare(type, name));
      arguments.push_back(as_argument(type, name));
    }
    const std::string head = declare(
        result, function.getNameAsString() + ' ' + kNoExpansion + '(' +
                    (parameters.empty() ? words("void") : llvm::join(parameters, ",")) + ')');
    if (result->isRecordType()) arguments[0] = address_of_copy(result, copy);

    const std::string entry_point = library_.prefix + llvm::utostr(exports_.functions.size());
    const std::string call = entry_point + '(' + llvm::join(arguments, ",") + ')';
    const std::string body = result->isVoidType() ? call
                             : result->isRecordType()
                                 ? declare(result, copy) + ';' + call + ";return " + copy
                                 : "return " + as_result(result, call);
    // An inline function that the caller does not use is not compiled. A static one would conflict
    // with a prototype.
    const bool is_overloadable =
        function.hasAttr<clang::OverloadableAttr>() || context_.getLangOpts().CPlusPlus;
    definitions_ += std::string("__inline__ __attribute__((__always_inline__") +
                    (is_overloadable ? ",__overloadable__)) " : ")) ") + head + '{' + body + ";}\n";
    exports_.functions.push_back({clang::ASTNameGenerator(context_).getName(&function), entry_point,
                                  static_cast<unsigned>(arguments.size())});
  }

  std::string initializer(const clang::APValue& value, QualType type) {
    if (value.isInt()) {
      return llvm::toString(value.getInt(), 10) + (value.getInt().isSigned() ? "l" : "ul");
    }
    if (value.isFloat()) return real_literal(value.getFloat());
    std::vector<std::string> parts;
    if (value.isVector()) {
      for (unsigned i = 0; i < value.getVectorLength(); ++i) {
        parts.push_back(initializer(value.getVectorElt(i), {}));
      }
      return '(' + type_name(type) + ")(" + llvm::join(parts, ",") + ')';
    }
    if (value.isArray()) {
      const QualType element = context_.getAsArrayType(type)->getElementType();
      for (unsigned i = 0; i < value.getArrayInitializedElts(); ++i) {
        parts.push_back(initializer(value.getArrayInitializedElt(i), element));
      }
    } else if (value.isStruct()) {
      for (const clang::FieldDecl* field : type->getAsRecordDecl()->fields()) {
        parts.push_back(initializer(value.getStructField(parts.size()), field->getType()));
      }
    } else if (value.isUnion() && value.getUnionField() != nullptr) {
      const clang::FieldDecl& field = *value.getUnionField();
      parts.push_back('.' + field.getNameAsString() + '=' +
                      initializer(value.getUnionValue(), field.getType()));
    } else {
      refuse("it holds more than numbers. Give callers a function that reads it");
    }
    return '{' + (parts.empty() ? "0" : llvm::join(parts, ",")) + '}';
  }

  // The caller gets a copy, since it can read every element anyway.
  void add_table(const clang::VarDecl& table) {
    const clang::APValue* value = table.evaluateValue();
    if (value == nullptr || table.getType().getAddressSpace() != clang::LangAS::opencl_constant) {
      refuse("it is no constant table. Give callers a function that reaches it");
    }
    definitions_ += declare(table.getType(), table.getNameAsString()) + '=' +
                    initializer(*value, table.getType()) + ";\n";
  }

  clang::ASTContext& context_;
  const clang::SourceManager& files_;
  const protocol::LibraryT& library_;
  std::set<const clang::FileEntry*> public_files_;
  const clang::NamedDecl* current_ = nullptr;

  std::set<std::string> words_ = {"return"};
  std::set<std::string> size_checks_;
  std::string definitions_;
  Exports exports_;
};

}  // namespace

Exports find_exports(clang::ASTContext& context, const protocol::LibraryT& library) {
  try {
    return DeclarationWriter(context, library).write();
  } catch (const SourceFault& fault) {
    return {{}, {}, fault};
  }
}

}  // namespace clpack::ir
