#include "sharding/data/transfer.h"

#include <algorithm>
#include <vector>

#include "base/failure.h"
#include "tensor/strided_copy.h"

namespace hlotool {
namespace {

struct CopiesDiffer : Failure {
  using Failure::Failure;
};

// The part of the whole that is in memory.
struct Block {
  Box bounds;  // In the padded whole.
  Box data;
  Dims strides;
  std::span<std::byte> bytes;
};

// A box of data that lies in both a block and a piece. The offsets count bytes.
struct Patch {
  Dims extent;
  size_t in_block = 0;
  size_t in_piece = 0;
  int64_t first_holder = 0;
};

// What one block and one shard have in common.
struct Piece {
  int64_t shard = 0;
  // In the shard. It takes in padding, which would otherwise break each row into a write of its
  // own.
  Box box;
  StoredArray array;  // The shard.
  Dims strides;
  absl::InlinedVector<Patch, 1> patches;
  bool has_padding = false;
  bool is_swapped = false;     // Its byte order is not the whole's.
  bool lies_in_block = false;  // As the shard's file has it, so that no copy is needed.
};

std::span<std::byte> Room(std::vector<std::byte>& memory, size_t bytes) {
  if (memory.size() < bytes) {
    memory = std::vector<std::byte>();  // Growing would hold both at once.
    memory.resize(bytes);
  }
  return std::span(memory).first(bytes);
}

Traffic TrafficOf(const Transfer& transfer) {
  Traffic traffic{.element_bytes = transfer.whole.stored.bytes,
                  .whole_is_fortran = transfer.whole.fortran_order,
                  .whole_in_order = transfer.whole_in_order,
                  .some_shard_is_c = false};
  for (int64_t shard = 0; shard < transfer.plan.shard_count(); ++shard) {
    const bool is_fortran = transfer.storage(shard).fortran_order;
    (is_fortran ? traffic.some_shard_is_fortran : traffic.some_shard_is_c) = true;
  }
  return traffic;
}

void ForEachBlock(const Transfer& transfer, const std::function<void(const Block&)>& move) {
  const StoredArray& whole = transfer.whole;
  if (Contains(whole.dims, 0)) return;
  const Box everything{Dims(whole.dims.size(), 0), whole.dims};
  const Dims extent = ChooseBlock(transfer.plan, TrafficOf(transfer), transfer.limits);
  std::vector<std::byte> memory;
  ForEachCell(everything, extent, transfer.plan.PaddedDims(), whole.fortran_order,
              [&](const Box& bounds) {
                const Box data = Intersect(bounds, everything);
                move({bounds, data, StorageStrides(data.extent, whole.fortran_order),
                      Room(memory, data.size() * whole.stored.bytes)});
              });
}

// Moves blocks to and from the shards.
class Mover {
 public:
  explicit Mover(const Transfer& transfer)
      : transfer_(transfer),
        plan_(transfer.plan),
        width_(transfer.whole.stored.bytes),
        padded_(plan_.PaddedDims()) {}

  void Write(const Block& block) {
    ForEachPiece(block, [&](const Piece& piece) {
      const std::span<std::byte> bytes = BytesOf(piece, block);
      if (piece.has_padding) std::ranges::fill(bytes, std::byte{0});
      for (const Patch& patch : piece.patches) {
        if (!piece.lies_in_block) CopyToPiece(block, piece, patch, bytes);
      }
      if (piece.is_swapped) piece.array.stored.SwapBytes(bytes);
      AccessShard(piece, bytes);
    });
  }

  void Read(const Block& block) {
    ForEachPiece(block, [&](const Piece& piece) {
      const std::span<std::byte> bytes = BytesOf(piece, block);
      AccessShard(piece, bytes);
      if (piece.is_swapped) piece.array.stored.SwapBytes(bytes);
      for (const Patch& patch : piece.patches) {
        if (patch.first_holder != piece.shard) {
          ExpectCopy(block, piece, patch, bytes);
        } else if (!piece.lies_in_block) {
          StridedCopy(patch.extent, width_, piece.strides, block.strides)(
              &bytes[patch.in_piece], &block.bytes[patch.in_block]);
        }
      }
    });
  }

 private:
  using PieceVisitor = std::function<void(const Piece&)>;

  // In the order of the shards, so that a copy comes after what it is a copy of.
  void ForEachPiece(const Block& block, const PieceVisitor& visit) const {
    const Box bounds = Intersect(block.bounds, {Dims(plan_.rank(), 0), padded_});
    if (plan_.has_sections()) return ForEachStripedPiece(block, bounds, visit);
    ForEachCell(block.data, plan_.shard_dims(), padded_, false, [&](const Box& tile) {
      int64_t shard = 0;
      Box box = Intersect(bounds, tile);
      for (size_t d = 0; d < plan_.rank(); ++d) {
        shard = shard * plan_.counts()[d] + tile.origin[d] / tile.extent[d];
        box.origin[d] -= tile.origin[d];
      }
      Piece piece = StartPiece(shard, std::move(box));
      AddPatch(piece, block, Intersect(bounds, tile), 0, shard);
      visit(piece);
    });
  }

  void ForEachStripedPiece(const Block& block, const Box& bounds, const PieceVisitor& visit) const {
    const size_t d = *plan_.sections().dimension;
    for (const auto& [shard, stripes] :
         plan_.Stripes(bounds.origin[d], bounds.origin[d] + bounds.extent[d])) {
      Box box = bounds;
      box.origin[d] = stripes.front().in_shard;
      box.extent[d] = stripes.back().in_shard + stripes.back().size - box.origin[d];
      Piece piece = StartPiece(shard, box);
      for (const Stripe& stripe : stripes) {
        box.origin[d] = stripe.in_whole;
        box.extent[d] = stripe.size;
        AddPatch(piece, block, box, (stripe.in_shard - piece.box.origin[d]) * piece.strides[d],
                 stripe.first_holder);
      }
      visit(piece);
    }
  }

  Piece StartPiece(int64_t shard, Box box) const {
    const ShardStorage storage = transfer_.storage(shard);
    const StoredArray& whole = transfer_.whole;
    Piece piece{.shard = shard, .box = std::move(box)};
    piece.array = {whole.stored, whole.type, plan_.shard_dims(), storage.fortran_order,
                   storage.data_offset};
    piece.is_swapped = storage.big_endian != whole.stored.big_endian;
    piece.strides = StorageStrides(piece.box.extent, storage.fortran_order);
    return piece;
  }

  // `area` is in the padded whole, and starts at element `in_piece`.
  void AddPatch(Piece& piece, const Block& block, const Box& area, int64_t in_piece,
                int64_t first_holder) const {
    Patch patch = {Intersect(area, block.data).extent, 0, in_piece * width_, first_holder};
    piece.has_padding |= patch.extent != area.extent;
    if (Contains(patch.extent, 0)) return;
    piece.lies_in_block =
        patch.extent == piece.box.extent && first_holder == piece.shard && !piece.is_swapped;
    for (size_t d = 0; d < plan_.rank(); ++d) {
      patch.in_block += (area.origin[d] - block.data.origin[d]) * block.strides[d] * width_;
      piece.lies_in_block &= patch.extent[d] == 1 || piece.strides[d] == block.strides[d];
    }
    piece.patches.push_back(std::move(patch));
  }

  void CopyToPiece(const Block& block, const Piece& piece, const Patch& patch,
                   std::span<std::byte> bytes) const {
    StridedCopy(patch.extent, width_, block.strides, piece.strides)(&block.bytes[patch.in_block],
                                                                    &bytes[patch.in_piece]);
  }

  void ExpectCopy(const Block& block, const Piece& piece, const Patch& patch,
                  std::span<const std::byte> bytes) {
    const std::span<std::byte> expected = Room(expected_memory_, bytes.size());
    std::ranges::copy(bytes, expected.begin());
    CopyToPiece(block, piece, patch, expected);
    if (AsText(expected) != AsText(bytes))
      throw CopiesDiffer("shards {} and {} should hold copies of one unit, but they differ",
                         patch.first_holder, piece.shard);
  }

  void AccessShard(const Piece& piece, std::span<std::byte> bytes) const {
    ForEachRun(piece.array, piece.box, bytes, [&](int64_t offset, std::span<std::byte> run) {
      transfer_.access_shard(piece.shard, offset, run);
    });
  }

  std::span<std::byte> BytesOf(const Piece& piece, const Block& block) {
    const size_t bytes = piece.box.size() * width_;
    return piece.lies_in_block ? block.bytes.subspan(piece.patches[0].in_block, bytes)
                               : Room(piece_memory_, bytes);
  }

  const Transfer& transfer_;
  const SplitPlan& plan_;
  size_t width_;
  Dims padded_;
  std::vector<std::byte> piece_memory_;
  std::vector<std::byte> expected_memory_;
};

bool HoldsCopiesAs(const Transfer& shards, const SplitPlan& plan) {
  Transfer transfer = {plan, shards.whole, false, nullptr, shards.storage, shards.access_shard};
  transfer.whole.dims = plan.whole_dims();
  Mover mover(transfer);
  bool are_zeros = true;
  try {
    ForEachBlock(transfer, [&](const Block& block) {
      mover.Read(block);
      are_zeros =
          are_zeros && AsText(block.bytes).find_first_not_of('\0') == std::string_view::npos;
    });
  } catch (const CopiesDiffer&) {
    return false;
  }
  if (are_zeros)
    throw Failure(
        "shards of zeros do not tell whether they are copies; give the whole's size as its one "
        "section");
  return true;
}

}  // namespace

void CopyToShards(const Transfer& transfer, ProgressBar& progress) {
  Mover mover(transfer);
  ForEachBlock(transfer, [&](const Block& block) {
    ForEachRun(transfer.whole, block.data, block.bytes, transfer.access_whole);
    mover.Write(block);
    progress.Advance(std::ssize(block.bytes));
  });
}

void CopyFromShards(const Transfer& transfer, ProgressBar& progress) {
  Mover mover(transfer);
  ForEachBlock(transfer, [&](const Block& block) {
    mover.Read(block);
    ForEachRun(transfer.whole, block.data, block.bytes, transfer.access_whole);
    progress.Advance(std::ssize(block.bytes));
  });
}

void CopyBetweenShards(const Transfer& from, const Transfer& to, ProgressBar& progress) {
  Mover reader(from);
  Mover writer(to);
  // Blocks that suit the side with more shards are long enough for the other too.
  ForEachBlock(from.plan.shard_count() > to.plan.shard_count() ? from : to,
               [&](const Block& block) {
                 reader.Read(block);
                 writer.Write(block);
                 progress.Advance(std::ssize(block.bytes));
               });
}

SplitPlan PlanWithCopies(const Transfer& transfer) {
  const SplitPlan& plan = transfer.plan;
  Sections sections = plan.sections();
  if (!plan.has_sections() || plan.is_padded() ||
      plan.shard_dims()[*sections.dimension] != sections.unit)
    return plan;
  for (int64_t units = 1; units < plan.shard_count(); ++units) {
    if (plan.shard_count() % units != 0) continue;
    sections.sizes = {units * sections.unit};
    SplitPlan fewer = SplitPlan::FromShard(plan.shard_dims(), plan.counts(), {}, sections);
    if (HoldsCopiesAs(transfer, fewer)) return fewer;
  }
  return plan;
}

}  // namespace hlotool
