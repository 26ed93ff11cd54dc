#include <algorithm>
#include <ctime>
#include <filesystem>

#include "base/progress.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/program_options.h"
#include "cli/shared_options.h"
#include "passes/probe/probe.h"
#include "passes/support/backend_file.h"

namespace hlotool {
namespace {

std::string Today() {
  const std::time_t now = std::time(nullptr);
  std::array<char, sizeof "2026-12-31"> text = {};
  return {text.data(), std::strftime(text.data(), text.size(), "%F", std::localtime(&now))};
}

class Probe final : public Command {
 public:
  void Declare(Options& options) override {
    DeclareForm(options, form_, "The form that the compiler reads");
    options.Value("--extends", "NAME|FILE.toml", extends_, "The backend that answers for the rest");
    destination_.Declare(options);
    read_.SetOpenSizes(OpenSizes::kAssume);
    read_.Declare(options);
    options.Positional("MODEL", models_, "Ask only about the kinds of instruction in these");
    program_.Declare(options, "The compiler: it gets a file, and exits with 0 if that compiles");
  }

  ExitCode Run(Console& console) override {
    probe::CompilerOptions asking = {program_.Settled(), form_.value_or(ModuleForm::kHlo)};
    const std::filesystem::path path = destination_.is_file() ? destination_.path() : "probed";
    probe::Heading heading = {path.stem(), ParentFrom(path),
                              std::filesystem::path(asking.program.command[0]).filename(), Today()};
    probe::Samples samples;
    for (const std::string& model : models_)
      probe::AddKindsOf(LoadValidModule(model, read_, console), samples);
    Output& output = destination_.Open(console);
    if (destination_.is_file() && !path.string().starts_with("/dev/"))
      asking.journal = path.string() + ".answers";
    probe::Compiler compiler(asking);
    compiler.CheckThatItAnswers();
    if (models_.empty()) samples = probe::CatalogueOfKinds();
    const probe::Refusals refusals = [&] {
      ProgressBar bar(console.err(), "probing", std::ssize(samples));
      return AskAbout(samples, compiler, program_.jobs(), [&] { bar.Advance(1); });
    }();
    heading.questions = refusals.size();
    // A model has too few forms of an op to tell that its form does not matter.
    output.Write(BackendFileText(heading, models_.empty() ? WithoutIdleForms(refusals) : refusals));
    destination_.Commit();
    compiler.Finish();
    const auto refused =
        std::ranges::count_if(refusals, [](const auto& one) { return !one.second.empty(); });
    console.err().Write(
        Format("{} asked about, {} refused{}\n", Counted(refusals.size(), "kind"), refused,
               samples.size() > refusals.size()
                   ? Format(", {} that this form cannot hold", samples.size() - refusals.size())
                   : ""));
    return ExitCode::kYes;
  }

 private:
  // A backend file names its parent from its own folder.
  std::string ParentFrom(const std::filesystem::path& file) const {
    if (extends_.empty()) return "";
    LoadBackend(extends_);
    if (!IsBackendPath(extends_)) return extends_;
    return "./" + std::filesystem::relative(extends_, std::filesystem::absolute(file).parent_path())
                      .string();
  }

  std::vector<std::string> models_;
  std::string extends_;
  std::optional<ModuleForm> form_;
  ProgramChoice program_;
  Destination destination_;
  ReadOptions read_;
};

}  // namespace

CommandInfo ProbeCommand() {
  return {.name = "probe",
          .summary = "Learn what a compiler takes by asking it, and write a backend file",
          .example =
              "hlotool probe model.hlo -o chip.toml -- hlotool check-support --backend habana {}",
          .make = MakeCommand<Probe>};
}

}  // namespace hlotool
