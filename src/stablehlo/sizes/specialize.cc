#include "stablehlo/sizes/specialize.h"

#include "ir/rules/op_checker.h"
#include "rewrite/dead_code.h"
#include "rewrite/decompositions/functions.h"
#include "stablehlo/sizes/open_signature.h"

namespace hlotool::mlir {
namespace {

// The verifier checks more, but that does not depend on sizes.
bool EachRuleHolds(const Module& module) {
  const RuleOptions options;
  Diagnostics found;
  for (const Instruction& inst : module.instructions()) {
    if (inst.broken) return false;
    if (!inst.shape->ByteSize()) continue;
    if (std::ranges::any_of(inst.operands, [&](InstId id) { return !module.shape(id).ByteSize(); }))
      continue;
    OpChecker op(module, inst, module.spans(module.IdOf(inst)), options, found);
    if (CheckArity(op)) Info(inst.opcode).rule(op);
  }
  return !found.has_errors();
}

// The size of the importer's tables. A file may hold a great many small modules.
size_t ValuesOfModule(const Tree& tree) {
  return tree.modules.size() == 1 ? tree.value_count() : 0;
}

std::unique_ptr<Trial> StartTrial(const ImportJob& job, const Op& module_op) {
  auto trial = std::make_unique<Trial>(job, ValuesOfModule(job.tree));
  trial->entry = trial->importer.FindEntry(module_op);
  return trial;
}

constexpr int64_t kLikelySizes[] = {8, 1, 2, 16, 4, 64, 3, 6, 12, 32, 128, 5, 256, 1024, 60, 4096};

// First the same size for all, and then every mix, with the likeliest sizes first.
std::optional<Dims> SizesOfTrial(size_t trial, size_t count) {
  constexpr size_t kBase = std::size(kLikelySizes);
  constexpr size_t kMostTrials = 1024;
  if (trial < kBase) return Dims(count, kLikelySizes[trial]);
  if (count == 1 || trial >= kMostTrials) return std::nullopt;
  Dims sizes;
  for (size_t digits = trial - kBase; sizes.size() < count; digits /= kBase)
    sizes.push_back(kLikelySizes[digits % kBase]);
  return sizes;
}

std::string OptionsFor(std::span<const std::string_view> lacking) {
  constexpr size_t kMostListed = 6;
  TextBuffer out;
  out.Separated(lacking.first(std::min(lacking.size(), kMostListed)), " ",
                [&](std::string_view name) { out << "--dim " << name << "=SIZE"; });
  return Format("{}{}", out.view(), lacking.size() > kMostListed ? " ..." : "");
}

std::optional<StablehloModule> ImportWithAssumedSizes(const ImportJob& job, const Op& module_op,
                                                      const OpenSignature& signature) {
  // Named sizes come with assertions, which say at once if they are wrong. For the others only the
  // whole program tells, so fewer are tried.
  const bool has_assertions = signature.lacks_only_variables();
  for (size_t number = 0; has_assertions || number < std::size(kLikelySizes); ++number) {
    const std::optional<Dims> sizes = SizesOfTrial(number, signature.lacking().size());
    if (!sizes) break;
    try {
      const std::unique_ptr<Trial> trial = StartTrial(job, module_op);
      StablehloModule result = trial->Finish(signature.Arguments(job.tree.store, *sizes));
      if (!has_assertions && !trial->sizes_fit) continue;
      result.module.header.assumed_sizes = job.tree.store.KeepText(signature.Describe(*sizes));
      result.diagnostics
          .Add(Severity::kNote, "assumed-sizes"_code, {},
               Format("the shapes are symbolic, so this is judged with {}",
                      signature.Describe(*sizes)))
          .Note("the shapes of {} depend on that; ops and element types do not",
                Counted(trial->importer.refined_count, "value"))
          .Help("give the sizes that you deploy: {}", OptionsFor(signature.lacking()));
      return result;
    } catch (const BrokenConstraint&) {
      continue;
    }
  }
  return std::nullopt;
}

StablehloModule ImportWithSizes(const ImportJob& job, const Op& module_op, Trial& trial,
                                const OpenSignature& signature, OpenSizes policy) {
  const bool lacks_sizes = !signature.lacking().empty();
  if (lacks_sizes && policy == OpenSizes::kRequire)
    throw Failure("it has symbolic shapes, and this needs their sizes\ngive {}",
                  OptionsFor(signature.lacking()));
  if (lacks_sizes && policy == OpenSizes::kAssume) {
    if (std::optional<StablehloModule> assumed = ImportWithAssumedSizes(job, module_op, signature))
      return *std::move(assumed);
  }
  const bool refines = signature.has_platform() || (!lacks_sizes && job.tree.types.has_open_size());
  try {
    StablehloModule result = trial.Finish(
        refines ? std::optional(signature.Arguments(job.tree.store, {})) : std::nullopt);
    if (lacks_sizes) {
      result.diagnostics
          .Add(Severity::kNote, "assumed-sizes"_code, {},
               "the shapes are symbolic, and their sizes are left as `?`")
          .Help("to fix them, give {}", OptionsFor(signature.lacking()));
    }
    return result;
  } catch (const BrokenConstraint& broken) {
    throw Failure("it does not take {}\n{}", signature.Describe({}), broken.message);
  }
}

}  // namespace

StablehloModule Trial::Finish(const std::optional<std::vector<Given>>& given) {
  if (entry != nullptr) importer.ImportProgram(*entry, given);
  const auto is_whole = [&] {
    return !diagnostics.has_errors() &&
           std::ranges::none_of(module.instructions(), &Instruction::broken);
  };
  if (!importer.placeholders.empty() && is_whole()) {
    Rewriter rewriter(module);
    for (const InstId id : importer.placeholders)
      Decompose(rewriter, id,
                *FindChloFunction(WithoutDialect(module[id].Get(attr::kCustomCallTarget))));
    rewriter.Finish();
  }
  // The arithmetic on sizes is now dead. A mistake among it stays for the verifier to report.
  sizes_fit = given && is_whole() && EachRuleHolds(module);
  if (sizes_fit) DropDeadCode(module);
  return {std::move(module), std::move(diagnostics)};
}

StablehloModule ImportSpecialized(const ImportJob& job, const Op& module_op,
                                  const Specialization& choices, std::unique_ptr<Trial> followed) {
  if (followed != nullptr) followed->entry = followed->importer.FindEntry(module_op);
  // Choosing a platform takes refining.
  if (followed != nullptr && OpenSignature(*followed->entry, job.container, choices).has_platform())
    followed.reset();
  const std::unique_ptr<Trial> trial =
      followed != nullptr ? std::move(followed) : StartTrial(job, module_op);
  if (trial->entry == nullptr) return trial->Finish(std::nullopt);
  const OpenSignature signature(*trial->entry, job.container, choices);
  // Sizes are fixed all at once or not at all.
  const bool has_some = !choices.sizes.empty() && choices.open_sizes == OpenSizes::kKeep;
  StablehloModule result = ImportWithSizes(job, module_op, *trial, signature,
                                           has_some ? OpenSizes::kRequire : choices.open_sizes);
  if (signature.leaves_platform_open()) result.module.header.platforms = job.container.platforms;
  return result;
}

}  // namespace hlotool::mlir
