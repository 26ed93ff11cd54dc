#include "passes/verify/verify.h"

#include <algorithm>

#include "base/source.h"
#include "passes/verify/checks.h"
#include "passes/verify/communication.h"
#include "passes/verify/findings.h"
#include "passes/verify/follow_ons.h"
#include "passes/verify/rule_pass.h"
#include "passes/verify/shapes.h"

namespace hlotool {
namespace {

class Verifier {
 public:
  Verifier(const Module& module, const RuleOptions& options, Diagnostics& diagnostics)
      : module_(module),
        diagnostics_(diagnostics),
        findings_(module, options),
        shapes_(module.store()) {}

  std::vector<InstId> Run() {
    if (WasReported("unbounded-dimension"_code)) shapes_.SetUnboundedReported();
    const Noted noted = CheckRules(findings_, shapes_);
    WithdrawFollowOns(findings_, shapes_, noted.misfits);
    CheckAnnotations(findings_, noted.annotated, !WasReported("elided-constant"_code));
    CheckFusions(findings_, noted.fusions);
    if (noted.uses_buffers) CheckBuffers(findings_, shapes_);
    CheckHeader(findings_, shapes_);
    if (module_.source() != nullptr && !WasReported("operand-annotation"_code)) {
      // The text may hold other modules before this one.
      const uint32_t begin =
          std::min(module_.header.spans.name.begin, module_.computations().front().span.begin);
      shapes_.ReportStrayLayout(module_.source()->text(), begin == Span::kNowhere ? 0 : begin,
                                findings_.OnModule());
    }
    findings_.Deliver(diagnostics_);
    CheckCommunication(noted.communicating);
    return findings_.faulty();
  }

 private:
  // Passes the errors so far, so that the check can skip their consequences.
  void CheckCommunication(std::span<const InstId> communicating) {
    const std::optional<Module> marked = findings_.WithDoubtsMarked();
    Diagnostics all = diagnostics_;
    findings_.Adopt(
        VerifyCommunication(marked ? *marked : module_, communicating, findings_.options(), all));
    findings_.Deliver(diagnostics_);
  }

  // By the parser, or of an earlier module in the same file.
  bool WasReported(Code code) const {
    return std::ranges::count(diagnostics_.all(), code, &Diagnostic::code) > 0;
  }

  const Module& module_;
  Diagnostics& diagnostics_;
  Findings findings_;
  ShapeTable shapes_;
};

}  // namespace

std::vector<InstId> VerifyModule(const Module& module, const RuleOptions& options,
                                 Diagnostics& diagnostics) {
  if (module.computations().empty()) return {};
  return Verifier(module, options, diagnostics).Run();
}

}  // namespace hlotool
