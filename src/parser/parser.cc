#include "parser/parser.h"

#include <optional>

#include "base/failure.h"
#include "ir/rules/op_checker.h"
#include "parser/computation_parser.h"
#include "parser/fragment.h"
#include "parser/header_parser.h"
#include "parser/metadata_parser.h"
#include "parser/recovery.h"
#include "parser/shape_parser.h"
#include "parser/sharding_parser.h"

namespace hlotool {
namespace {

// A dump has `= ` once in each instruction, so with room for that many none is ever moved.
size_t LikelyInstructionCount(std::string_view text) {
  constexpr size_t kFewestBytesEach = 24;
  return std::min(CountPairs(text, '=', ' '), text.size() / kFewestBytesEach);
}

class ModuleParser {
 public:
  ModuleParser(EditableModule& module, std::string_view text, uint32_t begin,
               Diagnostics& diagnostics, const ParseOptions& options)
      : context_(module, text, begin, diagnostics, options),
        in_(context_.in),
        module_(module),
        async_chains_(context_),
        outline_(in_, context_.store.AddArena()),
        bodies_(context_, async_chains_,
                options.follows_outline && !options.fragment ? &outline_ : nullptr) {}

  void Parse() {
    module_.Reserve(LikelyInstructionCount(in_.rest()));
    if (StartsInstruction(in_.at()) || (StartsShape(in_) && !StartsComputation(in_, in_.at()))) {
      entry_ = bodies_.ParseLoneInstruction();
      module_.header.name = "_";
      module_.header.is_scheduled = true;
      NoteGuess("fragment"_code, module_.spans(module_[*entry_].root).opcode,
                "this is a fragment: one instruction, which is taken for a program");
    } else {
      ParseComputations();
    }
    async_chains_.Finish();
    if (module_.computations().empty()) return;
    if (context_.options.fragment) {
      entry_ = GatherUncalled(module_);
      module_.header = {.name = module_.header.name.empty() ? "fragment" : module_.header.name,
                        .replica_count = module_.header.replica_count,
                        .num_partitions = module_.header.num_partitions,
                        .knows_device_counts = has_header_};
    }
    module_.entry = entry_.value_or(module_.IdOf(module_.computations().back()));
    CompleteHeader();
  }

 private:
  // Returns whether it got through; if not, the cursor is on the next computation.
  template <class Step>
  bool Attempt(Step step) {
    const char* const begin = in_.at();
    try {
      step();
      return true;
    } catch (const SyntaxError& error) {
      SkipToComputation(in_, begin, error);
      // The name of one that cannot be read is no news to its callers.
      context_.undefined_computations.Insert(context_.open_computation, true);
      for (const std::string& name : NamesDefinedIn({begin, in_.at()}, "({")) {
        context_.undefined_computations.Insert(context_.store.KeepText(name), true);
      }
      return false;
    }
  }

  void ParseComputations() {
    const bool got_through = Attempt([&] {
      has_header_ = in_.AcceptWord("HloModule");
      if (has_header_) ParseHeader(context_);
      ParseStackFrames(context_);
    });
    if (!got_through && in_.AtEnd()) return;
    do {
      Attempt([&] { ParseComputation(); });
    } while (!in_.AtEnd());
  }

  void ParseComputation() {
    if (in_.PeekWord() == "HloModule") {
      context_.diagnostics
          .Error("syntax"_code, in_.NextSpan(), "expected a computation, found `HloModule`")
          .Help("start each module on a line of its own");
      return in_.MoveTo(in_.text_end());
    }
    const uint32_t begin = in_.offset();
    const bool is_entry = in_.AcceptWord("ENTRY");
    const std::string_view name = in_.Name("a computation, as `name { ... }`");
    const Span span = in_.SpanOf(name);
    if (in_.token_end() == in_.at()) in_.Accept(':');
    context_.open_computation = name;
    Span result_span;
    const Shape* result = in_.Peek() == '(' ? ParseSignature(result_span) : nullptr;
    const CompId id = bodies_.ParseBody(name, span);
    if (result != nullptr && !context_.options.fragment) CheckSignature(id, *result, result_span);
    if (const auto [earlier, is_new] = context_.computations.Insert(name, id); !is_new) {
      context_.diagnostics
          .Error("redefined-name"_code, span, "there is already a computation named `{}`", name)
          .Label(module_[earlier].span, "first defined here");
      module_[earlier].broken = true;
    }
    if (is_entry && entry_) {
      context_.diagnostics
          .Error("second-entry"_code, {begin, span.end}, "a module has only one ENTRY")
          .Label(module_[*entry_].span, "this is the first");
      module_[*entry_].broken = true;
    } else if (is_entry) {
      entry_ = id;
    }
    if (!in_.Accept(',')) return;
    if (!in_.AcceptKey("execution_thread")) in_.Unexpected("`execution_thread=`");
    module_[id].execution_thread = in_.String();
  }

  // XLA reads the parameters here and ignores them. Returns the result.
  const Shape* ParseSignature(Span& result_span) {
    in_.List('(', ')', [&] {
      in_.Name("a parameter, as `name: shape`");
      in_.Accept(':');
      ParseShape(context_);
    });
    in_.Expect("->");
    const uint32_t begin = in_.offset();
    const Shape* result = ParseShape(context_);
    result_span = in_.SpanFrom(begin);
    return result;
  }

  void CheckSignature(CompId id, const Shape& result, Span result_span) {
    Computation& computation = module_[id];
    Instruction& root = module_[computation.root];
    if (computation.broken || Matches(result, *root.shape)) return;
    context_.diagnostics
        .Error("signature-result"_code, result_span,
               "`{}` is declared to return {}, but its root is {}", computation.name, Brief(result),
               Brief(*root.shape))
        .AddLabel(result_span, DescribeMismatch(result, *root.shape, {}))
        .Label(module_.spans(computation.root).name, "the root");
    computation.broken = root.broken = true;
  }

  // XLA writes ENTRY last, so this is how a dump looks that was cut between two computations.
  void ReportMissingEntry() {
    const Computation& last = module_[module_.entry];
    const Signature& promised = module_.header.entry_layout;
    const bool may_be_entry =
        promised.result == nullptr ||
        (promised.parameters.size() == last.parameters.size() &&
         Matches(*promised.result, module_.shape(last.root), {.types = ShapeMatch::Types::kAny}));
    if (may_be_entry) {
      context_.diagnostics
          .Warning("no-entry"_code, last.span, "there is no ENTRY, so `{}` is taken for it",
                   last.name)
          .Note("the {} may have been cut short", in_.whole());
    } else {
      context_.diagnostics
          .Error("ends-early"_code, in_.NextSpan(), "the {} ends early, before its ENTRY",
                 in_.whole())
          .Label(last.span, "this last computation does not fit `entry_computation_layout`");
    }
  }

  void NoteGuess(Code code, Span span, std::string message) {
    if (context_.options.notes_implied_entry && !context_.diagnostics.has_errors())
      context_.diagnostics.Add(Severity::kNote, code, span, std::move(message));
  }

  void CompleteHeader() {
    ModuleHeader& header = module_.header;
    if (header.name.empty())
      header.name = context_.store.KeepText(Format("module_{}", module_[module_.entry].name));
    if (!entry_ && has_header_ && !context_.diagnostics.has_errors()) ReportMissingEntry();
    if (const Computation& last = module_[module_.entry]; !entry_ && !has_header_)
      NoteGuess("no-entry"_code, last.span,
                Format("there is no ENTRY, so `{}` is taken for it", last.name));
    if (header.entry_layout.result == nullptr) ImplyEntryLayout(module_);
    // With the real entry unread, whatever stands in for it cannot be held to the header.
    if (!entry_ && context_.diagnostics.has_errors()) module_[module_.entry].broken = true;
  }

  ParseContext context_;
  Scanner& in_;
  EditableModule& module_;
  AsyncChains async_chains_;
  Outline outline_;
  ComputationParser bodies_;
  std::optional<CompId> entry_;
  bool has_header_ = false;
};

// Parses all of `text` as one value.
template <class Parse>
auto ParseArgument(std::string_view text, std::string_view what, const Module& owner, Parse parse) {
  Diagnostics diagnostics;
  const SourceFile& source = **owner.store().Keep(SourceFile::FromText("", text));
  EditableModule scratch(owner);  // A copy shares the store, where the value goes.
  ParseContext context(scratch, source.text(), source.start(), diagnostics, {});
  try {
    const auto value = parse(context);
    if (!context.in.AtEnd()) context.in.Unexpected("nothing more");
    return value;
  } catch (const SyntaxError&) {
    const Diagnostic& error = diagnostics.all().back();
    throw Failure("`{}` is not {}: {}{}{}", text, what,
                  error.code == "ends-early"_code ? "it ends early" : error.message,
                  error.help.empty() ? "" : "; ", error.help);
  }
}

}  // namespace

Module ParseModule(std::shared_ptr<const SourceFile> source, Diagnostics& diagnostics,
                   const ParseOptions& options) {
  return ParseModuleAt(source, source->text(), source->start(), diagnostics, options);
}

Module ParseModuleAt(std::shared_ptr<const SourceFile> source, std::string_view text,
                     uint32_t begin, Diagnostics& diagnostics, const ParseOptions& options) {
  EditableModule module(std::move(source));
  ModuleParser(module, text, begin, diagnostics, options).Parse();
  return module;
}

const Shape* ParseShapeArgument(std::string_view text, const Module& module) {
  return ParseArgument(text, "a shape", module, ParseShape);
}

const Sharding* ParseShardingArgument(std::string_view text, const Module& module) {
  return ParseArgument(text, "a sharding", module, [](ParseContext& context) {
    return context.store.Keep(ParseSharding(context));
  });
}

}  // namespace hlotool
