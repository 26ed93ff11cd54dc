// Meshes and shardings as Shardy, JAX's partitioner, describes them. StableHLO has them as MLIR
// attributes. HLO has the same text in frontend attributes, beside its own `sharding=`.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/failure.h"
#include "base/text_buffer.h"
#include "ir/sharding.h"

namespace hlotool {

// Frontend attributes of an instruction.
inline constexpr std::string_view kShardyShardingAttribute = "xla.sdy.sharding";
inline constexpr std::string_view kShardyRuleAttribute = "xla.sdy.sharding_rule";
inline constexpr std::string_view kShardyGroupId = "xla.sdy.sharding_group_id";
inline constexpr std::string_view kShardyAllowedDirection = "xla.sdy.allowed_direction";
// A manual computation is a call of a body between two custom calls, which have these attributes.
inline constexpr std::string_view kShardyManualBody = "xla.sdy.manual_computation_body";
inline constexpr std::string_view kShardyEnteringTarget = "xla.sdy.GlobalToLocalShape";
inline constexpr std::string_view kShardyLeavingTarget = "xla.sdy.LocalToGlobalShape";
inline constexpr std::string_view kShardyInShardings = "xla.sdy.in_shardings";
inline constexpr std::string_view kShardyOutShardings = "xla.sdy.out_shardings";
inline constexpr std::string_view kShardyManualAxes = "xla.sdy.manual_axes";
// Frontend attributes of a module. Where parameters or results are passed as one tuple, a list has
// a sharding for each array in it.
inline constexpr std::string_view kShardyMeshesAttribute = "xla.sdy.meshes";
inline constexpr std::string_view kShardyParameterList = "xla.sdy.tuple_args_shardings";
inline constexpr std::string_view kShardyResultList = "xla.sdy.tuple_results_shardings";

// `<["x"=2, "y"=4]>`. With no axes it is empty, or "maximal" if it names one device.
struct ShardyMesh {
  struct Axis {
    std::string name;
    int64_t size = 1;

    bool operator==(const Axis&) const = default;
  };

  std::vector<Axis> axes;
  std::vector<int64_t> device_ids;  // Row-major. Empty for 0, 1, 2...

  bool is_maximal() const { return axes.empty() && !device_ids.empty(); }
  bool operator==(const ShardyMesh&) const = default;
};

// By symbol, without the `@`.
using ShardyMeshes = std::map<std::string, ShardyMesh, std::less<>>;

// `"x"`, or a factor of it such as `"x":(2)4`.
struct ShardyAxis {
  struct Part {
    int64_t offset = 1;  // The product of the factors major to this one.
    int64_t size = 1;

    bool operator==(const Part&) const = default;
  };

  std::string name;
  std::optional<Part> part;

  bool operator==(const ShardyAxis&) const = default;
};

// How one array is spread: `<@mesh, [{"x"}, {?}p1], replicated={"y"}>`.
struct ShardySharding {
  struct Dimension {
    std::vector<ShardyAxis> axes;     // From major to minor.
    bool is_open = false;             // `?`: propagation may add axes.
    std::optional<int64_t> priority;  // Lower numbers propagate first.

    bool operator==(const Dimension&) const = default;
  };

  std::variant<std::string, ShardyMesh> mesh;  // A symbol without the `@`, or the mesh itself.
  std::vector<Dimension> dimensions;
  std::vector<ShardyAxis> replicated;
  std::vector<ShardyAxis> unreduced;
  std::string unreduced_op;  // As written before the braces, such as "max". Empty for a sum.

  // Throws Failure if the symbol is not among `meshes`.
  const ShardyMesh& FindMesh(const ShardyMeshes& meshes) const;
  bool NamesAnAxis() const;
  bool operator==(const ShardySharding&) const = default;
};

// One for each result of an op.
using ShardyShardings = std::vector<ShardySharding>;

// The `sharding=` that XLA exports for it: open dimensions count as closed, priorities are dropped,
// and axes that it does not name replicate. `manual_axes` are those of the manual computations
// around the value. Throws Failure if the mesh is malformed or the axes do not fit it.
Sharding ToHloSharding(const ShardySharding& sharding, const ShardyMesh& mesh,
                       std::span<const std::string> manual_axes = {});

class ShardySyntaxError : public Failure {
 public:
  ShardySyntaxError(size_t at, std::string_view expected)
      : Failure("expected {}", expected), offset(at) {}

  size_t offset;  // Into the reader's text.
};

// Reads values from the start of some MLIR text, which may go on after them. The name before a
// value, such as `#sdy.mesh`, is optional, since MLIR omits it inside ops and lists. Every method
// throws ShardySyntaxError. Whether the axes fit the mesh is left to ToHloSharding.
class ShardyReader {
 public:
  explicit ShardyReader(std::string_view text) : text_(text) {}

  ShardyMesh ReadMesh();                      // #sdy.mesh<["x"=2], device_ids=[1, 0]>
  ShardyMeshes ReadMeshes();                  // {mesh = #sdy.mesh<["x"=2]>}
  ShardySharding ReadSharding();              // #sdy.sharding<@mesh, [{"x"}]>
  ShardyShardings ReadShardings();            // #sdy.sharding_per_value<[<@mesh, []>]>, or [...]
  std::vector<std::string> ReadManualAxes();  // #sdy<manual_axes{"x"}>, or {"x"}
  void ExpectEnd();

  // How much has been read.
  size_t offset() const { return offset_; }

 private:
  void SkipSpace();
  bool Take(std::string_view token);
  void Expect(std::string_view token);
  template <class ReadItem>
  void ReadList(std::string_view open, std::string_view close, ReadItem read_item);
  int64_t ReadNumber();
  std::string ReadString();
  std::string ReadWord();
  std::string ReadName();
  ShardyAxis ReadAxis();
  std::vector<ShardyAxis> ReadAxes();
  ShardySharding::Dimension ReadDimension();

  std::string_view text_;
  size_t offset_ = 0;
};

// These read the whole value of a frontend attribute. None if it is something else.
std::optional<ShardyMeshes> ParseShardyMeshes(std::string_view text);
std::optional<ShardySharding> ParseShardySharding(std::string_view text);
std::optional<ShardyShardings> ParseShardyShardings(std::string_view text);

// As MLIR prints them inside an op or a list: `<...>`.
void Append(TextBuffer& out, const ShardyMesh& mesh);
void Append(TextBuffer& out, const ShardySharding& sharding);

// As MLIR prints them on their own, which is what a frontend attribute holds.
std::string ShardyText(const ShardyMesh& mesh);
std::string ShardyText(const ShardyMeshes& meshes);
std::string ShardyText(const ShardySharding& sharding);
std::string ShardyText(const ShardyShardings& shardings);
std::string ShardyManualAxesText(std::span<const std::string> axes);

}  // namespace hlotool
