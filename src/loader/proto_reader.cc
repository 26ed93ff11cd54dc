#include "loader/proto_reader.h"

#include <utility>

#include "proto/reader.h"

namespace hlotool {
namespace {

bool ReadOneProto(std::string_view bytes, const LoadOptions& options, LoadedFile& file) {
  Diagnostics found;
  std::string skipped;
  const bool is_whole_file = bytes.size() == file.source->original().text().size();
  std::optional<Module> module =
      ReadProto(file.source, bytes, found,
                {.lenient = options.lenient,
                 .skipped_fields = options.log != nullptr ? &skipped : nullptr,
                 .is_lone_module = is_whole_file ? &file.is_lone_module : nullptr});
  if (!skipped.empty()) options.log(Format("{}: {}", file.source->name(), skipped));
  const bool is_hlo = module || found.has_errors();
  if (module) {
    file.is_proto = true;
    file.Add(*std::move(module), std::move(found));
  } else {
    for (const Diagnostic& diagnostic : found.all()) file.AddOfFile(diagnostic);
  }
  return is_hlo;
}

}  // namespace

bool ReadProtos(std::string_view bytes, const LoadOptions& options, LoadedFile& file) {
  if (!LooksLikeProto(bytes)) return false;
  if (ReadOneProto(bytes, options, file)) return true;
  const std::vector<std::string_view> nested = FindNestedModules(bytes);
  for (const std::string_view module : nested) ReadOneProto(module, options, file);
  return !nested.empty();
}

}  // namespace hlotool
