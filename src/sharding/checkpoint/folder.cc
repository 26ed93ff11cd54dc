#include "sharding/checkpoint/folder.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/failure.h"
#include "tensor/array_file.h"
#include "tensor/json_reader.h"

namespace hlotool {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> NamesIn(const std::string& folder, bool (*is_wanted)(std::string_view)) {
  std::vector<std::string> names;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, no_folder)) {
    // Archives from macOS hold a hidden twin of each file.
    std::string name = entry.path().filename();
    if (!name.starts_with('.') && is_wanted(name)) names.push_back(std::move(name));
  }
  // A shorter name has a number with fewer digits.
  std::ranges::sort(names, [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  return names;
}

struct WeightListing {
  fs::path folder;
  std::string index;                           // Its path; empty if there is none.
  std::map<std::string, std::string> file_of;  // By tensor, as the index has it.
  std::vector<std::string> files;
};

void ReadIndex(WeightListing& listing) {
  std::set<std::string> files;
  const std::string problem = VisitJson(ReadJsonFile(listing.index), [&](const JsonValue& value) {
    if (value.path.size() != 2 || value.path[0] != "weight_map") return;
    if (value.kind != JsonValue::Kind::kString)
      throw Failure("{} gives no file's name for `{}`", listing.index, value.path[1]);
    ExpectNameInside(std::string(value.text), listing.index);
    files.insert(listing.file_of[value.path[1]] = fs::path(value.text).lexically_normal());
  });
  if (!problem.empty()) throw Failure("{} is damaged: {}", listing.index, problem);
  if (files.empty()) throw Failure("{} has no `weight_map` from tensors to files", listing.index);
  listing.files.assign(files.begin(), files.end());
}

WeightListing ListWeights(const std::string& path) {
  WeightListing listing = {.folder = path};
  if (std::error_code missing; !fs::is_directory(path, missing)) {
    listing.folder = listing.folder.has_parent_path() ? listing.folder.parent_path() : ".";
    listing.index = path;
  } else if (const std::vector<std::string> indexes = NamesIn(path, IsIndexName);
             indexes.size() > 1) {
    throw Failure("{} has several indexes; name one in its place: {}", path, Join(indexes));
  } else if (indexes.size() == 1) {
    listing.index = listing.folder / indexes[0];
  } else {
    listing.files = WeightFileNames(path);
    if (listing.files.empty())
      throw Failure("{} has no .safetensors file; weights in other formats must be converted first",
                    path);
  }
  if (!listing.index.empty()) ReadIndex(listing);
  return listing;
}

void ExpectEachTensorOnce(const Checkpoint& checkpoint, const WeightListing& listing) {
  std::map<std::string_view, std::string_view> file_of;
  for (const WeightFile& file : checkpoint.weight_files) {
    for (const SafetensorsEntry& entry : file.contents.entries) {
      if (const auto [earlier, is_new] = file_of.try_emplace(entry.name, file.name); !is_new) {
        throw Failure(
            "`{}` is in both {} and {}\nIf these are the ranks of one model, join them with "
            "`concat --plan`.",
            entry.name, earlier->second, file.name);
      }
    }
  }
  for (const auto& [tensor, file] : listing.file_of) {
    if (file_of[tensor] != file)
      throw Failure("{} says that `{}` is in {}, but it is not", listing.index, tensor, file);
  }
}

Checkpoint ReadWeights(const WeightListing& listing) {
  Checkpoint checkpoint;
  for (const std::string& name : listing.files)
    checkpoint.weight_files.push_back({name, checkpoint.AddStoredFile(listing.folder / name)});
  ExpectEachTensorOnce(checkpoint, listing);
  checkpoint.spread = WholeSpread(checkpoint.weight_files);
  return checkpoint;
}

}  // namespace

bool IsIndexName(std::string_view path) {
  return path.ends_with(".json") && path.find(".safetensors.index.") != std::string_view::npos;
}

bool IsCheckpointFolder(const std::string& path) {
  return IsIndexName(path) || !WeightFileNames(path).empty() || !NamesIn(path, IsIndexName).empty();
}

Checkpoint ReadWholeCheckpoint(const std::string& path, const std::string& output) {
  if (std::error_code missing; !IsIndexName(path) && !fs::is_directory(path, missing))
    return ReadWeights(
        {.folder = fs::path(path).parent_path(), .files = {fs::path(path).filename()}});
  const WeightListing listing = ListWeights(path);
  Checkpoint checkpoint = ReadWeights(listing);
  checkpoint.other_files = OtherFiles(listing.folder, listing.files, output);
  return checkpoint;
}

std::string FileOfTensor(const std::string& path, const std::optional<std::string>& tensor) {
  WeightListing listing = ListWeights(path);
  // With an index, the other files need not be there.
  if (listing.index.empty()) {
    for (const WeightFile& file : ReadWeights(listing).weight_files) {
      for (const SafetensorsEntry& entry : file.contents.entries)
        listing.file_of[entry.name] = file.name;
    }
  }
  if (!tensor)
    throw Failure("{} is a checkpoint of {}; choose one with --tensor, or take all with --plan",
                  path, Counted(listing.file_of.size(), "tensor"));
  if (const auto found = listing.file_of.find(*tensor); found != listing.file_of.end())
    return listing.folder / found->second;
  std::vector<std::string> names;
  names.reserve(listing.file_of.size());
  for (const auto& [name, file] : listing.file_of) names.push_back(name);
  FailToChooseTensor(names, tensor, path);
}

std::vector<std::string> WeightFileNames(const std::string& folder) {
  return NamesIn(folder, HasSafetensorsName);
}

std::vector<OtherFile> OtherFiles(const std::string& folder, const std::vector<std::string>& but,
                                  const std::string& output) {
  const std::set<std::string> left_out(but.begin(), but.end());
  std::vector<OtherFile> files;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink,
                                         error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    const fs::path& path = entry->path();
    std::error_code missing;
    if (path.filename() == ".git" || path.filename().native().starts_with(".hlotool-") ||
        fs::equivalent(path, output, missing)) {
      entry.disable_recursion_pending();
    } else if (std::string name = path.lexically_relative(folder);
               !entry->is_directory(missing) && !left_out.contains(name)) {
      if (!entry->is_regular_file(missing))
        throw Failure("cannot read {}: it is a broken link, or no regular file", path.native());
      files.push_back({std::move(name), path});
    }
  }
  if (error) throw Failure("cannot read all of {}: {}", folder, error.message());
  std::ranges::sort(files, {}, &OtherFile::name);
  return files;
}

}  // namespace hlotool
