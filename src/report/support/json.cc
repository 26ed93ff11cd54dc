// The schema is in docs/formats.md.
#include "base/json_writer.h"
#include "report/support/wording.h"
#include "report/support/writer.h"

namespace hlotool {
namespace {

constexpr int kSchemaVersion = 1;

class SupportJson final : public SupportWriter {
 public:
  SupportJson(Output& out, const ReportOptions& options) : json_(out), options_(options) {
    json_.BeginObject().Field("schema_version", kSchemaVersion).Field("command", options.command);
    json_.Key("inputs").BeginArray();
  }

  void Add(const FileAnswer& file) override {
    ++by_status_[static_cast<size_t>(file.status)];
    modules_ += file.modules.size();
    json_.BeginObject().Field("name", file.name).Field("status", options_.NameOf(file.status));
    json_.FieldOrNull("failure", file.failure);
    json_.Key("modules").BeginArray();
    for (const ModuleAnswer& module : file.modules) {
      json_.BeginObject().Field("name", module.name).Field("has_metadata", module.has_metadata);
      json_.Key("backends").BeginArray();
      for (const BackendAnswer& answer : module.backends) AddBackend(answer);
      json_.End().End();
    }
    json_.End().End().Flush();
  }

  void Finish(std::span<const StaleEntry> stale) override {
    json_.End().Key("stale").BeginArray();
    for (const auto& [key, accepted, found] : stale) {
      json_.BeginObject(JsonWriter::kInline)
          .Field("module", key.module)
          .Field("backend", key.backend);
      json_.Field("verdict", ToString(key.verdict)).Field("finding", key.subject);
      json_.Field("count", accepted).Field("found", found).End();
    }
    json_.End().Key("summary").BeginObject(JsonWriter::kInline);
    json_.Field("inputs", by_status_[0] + by_status_[1] + by_status_[2]);
    for (size_t status = 0; status < by_status_.size(); ++status) {
      json_.Field(options_.status_names[status], by_status_[status]);
    }
    json_.Field("modules", modules_).Field("passed_over", options_.passed_over);
    json_.End().End();
  }

 private:
  void AddBackend(const BackendAnswer& answer) {
    const Backend& backend = *answer.backend;
    json_.BeginObject().Field("name", backend.name);
    json_.FieldOrNull("version", backend.version);
    json_.FieldOrNull("date", backend.date);
    json_.FieldOrNull("measured", backend.measured);
    if (backend.device) json_.Field("device", backend.device->name);
    json_.Field("deny_list", backend.deny_list).Field("verdict", ToString(answer.verdict));
    json_.Key("counts").BeginObject(JsonWriter::kInline);
    for (size_t i = 0; i < answer.counts.size(); ++i)
      json_.Field(kVerdictNames[i], answer.counts[i]);
    json_.Field("accepted", answer.accepted).End();
    json_.Field("wrong_platform", WrongPlatformAdvice({&answer, 1}).has_value());
    json_.Key("causes").BeginArray();
    for (const CauseAnswer& cause : answer.causes) AddCause(cause);
    json_.End().End();
  }

  void AddCause(const CauseAnswer& cause) {
    json_.BeginObject().Field("verdict", ToString(cause.rule->verdict)).Field("count", cause.count);
    json_.Field("reason", cause.rule->reason);
    json_.FieldOrNull("way_out", cause.rule->way_out);
    if (BeginOrNull("scope", !cause.scope.name.empty())) {
      json_.Field("name", cause.scope.name).Field("count", cause.scope.count).End();
    }
    if (BeginOrNull("origin", cause.origin.has_value())) {
      json_.Field("type", cause.origin->type).Key("instruction");
      AddSite(cause.origin->site);
      json_.End();
    }
    json_.Key("findings").BeginArray();
    for (const FindingAnswer& finding : cause.findings) {
      json_.BeginObject().Field("subject", finding.subject).Field("count", finding.count);
      json_.Field("baseline_count", finding.baseline_count);
      json_.Field("has_rewrite", finding.has_rewrite).Key("instructions").BeginArray();
      for (const Site& site : finding.sites) AddSite(site);
      json_.End().End();
    }
    json_.End().End();
  }

  void AddSite(const Site& site) {
    json_.BeginObject(JsonWriter::kInline)
        .Field("name", site.name)
        .Field("computation", site.computation);
    json_.Field("opcode", site.opcode).Field("shape", site.shape);
    if (site.written_op != site.opcode) json_.Field("written_op", site.written_op);
    if (BeginOrNull("position", site.position.has_value())) {
      json_.Field("line", site.position->line).Field("column", site.position->column).End();
    }
    json_.FieldOrNull("op_name", site.op_name);
    if (BeginOrNull("python", !site.python_file.empty())) {
      json_.Field("file", site.python_file).Field("line", site.python_line).End();
    }
    json_.End();
  }

  bool BeginOrNull(std::string_view key, bool present) {
    json_.Key(key);
    present ? json_.BeginObject(JsonWriter::kInline) : json_.Null();
    return present;
  }

  JsonWriter json_;
  const ReportOptions& options_;
  std::array<size_t, 3> by_status_ = {};
  size_t modules_ = 0;
};

}  // namespace

std::unique_ptr<SupportWriter> MakeSupportJson(Output& out, const SupportWriterOptions& options) {
  return std::make_unique<SupportJson>(out, options.report);
}

}  // namespace hlotool
